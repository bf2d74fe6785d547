import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { withServers } from "../support/mcp.ts";
import { serveMcp } from "../support/mcp_server.ts";

async function firstRequestTokens(servers, catalog, mode) {
  await using repo = await withServers(servers, { settings: { tools: { catalog }, agent: { tool_search: { mode } } } });
  const [{ system, tools }] = (await repo.run([])).requests;
  return countTokens(system + JSON.stringify(tools));
}

export default async function (report) {
  await using server = serveMcp({ count: 100, page: 40 });
  for (const catalog of ["yuj", "mewbo"]) {
    const plain = await firstRequestTokens({}, catalog, "on");
    for (const [mode, what, limit] of [["on", "withheld", 300], ["off", "offered"]]) {
      const value = await firstRequestTokens({ records: { url: server.url } }, catalog, mode) - plain;
      report({ name: `100 MCP tools, ${what}, add to the first request (${catalog})`, value, unit: "tokens", limit });
    }
  }
}
