import { writeFiles } from "./sandbox_home.ts";
import { workspace } from "./workspace.ts";

export const serversFile = (servers) => JSON.stringify({ mcpServers: servers });

/** A workspace whose operator has these servers in `mcp.json`. The first request waits for all of them. */
export function withServers(servers, { files = {}, settings = {}, ...options } = {}) {
  const prepare = (place) =>
    writeFiles(place.home, {
      ".config/yuj/mcp.json": serversFile(typeof servers === "function" ? servers(place) : servers),
    });
  const tools = { file_checkpoints_enabled: false, ...settings.tools };
  return workspace(files, {
    prepare,
    ...options,
    settings: { ...settings, tools, mcp: { startup_wait: 60, ...settings.mcp } },
  });
}

/** Settings under which every tool is offered from the start. */
export const BOUND = { agent: { tool_search: { mode: "off" } } };

export const mcpNames = (tools) => tools.map(({ name }) => name).filter((name) => name.startsWith("mcp_"));

export async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!await condition()) {
    if (Date.now() > deadline) throw new Error(`This never held: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
