import assert from "node:assert/strict";
import { findProgram } from "../../sandbox/paths.ts";
import { serversFile, withServers } from "../support/mcp.ts";
import { names, notices } from "../support/mewbo.ts";
import { testNeeding } from "../support/needs.ts";

const PROGRAM = "mcp-server-everything";
const NEEDS = [PROGRAM, "node"];

/** A model finds the reference server's tools and calls them. */
async function useTools(repo) {
  const tools = ["echo", "get_sum", "get_tiny_image", "get_structured_content", "get_resource_links"].map((name) =>
    `mcp_all_${name}`
  );
  const { reason, events, requests, results: [found, , echo, sum, image, structured, links, bad] } = await repo.run([
    { tool: "tool_search", input: { query: "sum of two numbers", max_results: 1 } },
    { tool: "tool_search", input: { query: `select:${tools}` } },
    { tool: tools[0], input: { message: "héllo" } },
    { tool: tools[1], input: { a: "2", b: 3 } },
    { tool: tools[2] },
    { tool: tools[3], input: { location: "Chicago" } },
    { tool: tools[4], input: { count: 1 } },
    { tool: tools[1], input: { a: 2 } },
  ]);
  assert.equal(reason, "completed");
  assert.match(requests[0].system, /\ball \(\d\d\)/, notices(events).join());
  assert.deepEqual(names(JSON.parse(found.text).tools), [tools[1]]);
  assert.deepEqual([echo.text, sum.text], ["Echo: héllo", "The sum of 2 and 3 is 5."]);
  assert.equal(image.images[0].mediaType, "image/png");
  assert.equal(typeof JSON.parse(structured.text).temperature, "number");
  assert.match(links.text, /\]\(demo:/);
  assert.equal(bad.status, "error");
}

testNeeding(NEEDS, "the reference server works over stdio", async () => {
  await using repo = await withServers({ all: { command: PROGRAM, args: ["stdio"] } });
  await useTools(repo);
});

testNeeding(NEEDS, "the reference server works from a repository's .mcp.json, in the sandbox", async () => {
  const script = Deno.realPathSync(findProgram(PROGRAM, Deno.env.get("PATH")));
  const files = { ".mcp.json": serversFile({ all: { command: "node", args: [script, "stdio"] } }) };
  const settings = { sandbox: { readable_paths: [script.replace(/(node_modules).*/, "$1")] } };
  await using repo = await withServers({}, { files, settings });
  await useTools(repo);
});

testNeeding(NEEDS, "the reference server works over streamable HTTP", async () => {
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 }), { port } = probe.addr;
  probe.close();
  const options = { args: ["streamableHttp"], env: { PORT: String(port) }, stdout: "null", stderr: "piped" };
  await using server = new Deno.Command(PROGRAM, options).spawn();
  let said = "";
  for await (const chunk of server.stderr.values({ preventCancel: true })) {
    if (/listening/.test(said += new TextDecoder().decode(chunk))) break;
  }
  server.stderr.pipeTo(new WritableStream());
  assert.match(said, /listening/);
  await using repo = await withServers({ all: { type: "http", url: `http://127.0.0.1:${port}/mcp` } });
  await useTools(repo);
});
