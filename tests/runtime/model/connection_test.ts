import assert from "node:assert/strict";
import { sse } from "../../support/model_server.ts";
import { workspace } from "../../support/workspace.ts";

Deno.test("turns share connections, although a body ends a moment after its last event", async () => {
  const TURNS = 12, ports = [];
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request, { remoteAddr }) => {
      if (!await request.text()) return new Response("", { status: 404 });
      const call = { function: { name: "glob", arguments: `{"pattern":"${ports.push(remoteAddr.port)}"}` } };
      const delta = ports.length < TURNS ? { tool_calls: [call] } : { content: "done" };
      const { body, headers } = sse({ choices: [{ index: 0, delta, finish_reason: "stop" }] }, "data: [DONE]\n\n");
      const late = new TransformStream({ flush: () => new Promise((resolve) => setTimeout(resolve, 2)) });
      return new Response(body.pipeThrough(late), { headers });
    },
  );
  const settings = { server: { base_url: `http://127.0.0.1:${server.addr.port}/api` }, model: { name: "m" } };
  await using repo = await workspace({}, { model: undefined, settings });
  assert.equal((await repo.session.run("task").outcome).reason, "completed");
  assert.equal(ports.length, TURNS);
  assert.ok(new Set(ports).size <= TURNS / 2, ports.join());
});
