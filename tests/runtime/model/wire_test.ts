import assert from "node:assert/strict";
import { sse } from "../../support/model_server.ts";
import { conversation, inputs, PROVIDERS, refusal } from "./harness.ts";

for (const provider of PROVIDERS) {
  const layer = { server: { provider } };

  Deno.test(`${provider} streams text and reasoning, and reports calls, usage and a cut`, async () => {
    await using talk = await conversation(layer);
    const usage = { input: 90, cached: 60, output: 5 };
    const reply = await talk.turn({ reasoning: "hm", text: "Héllo 😀", tool: "read", input: { path: "x" }, usage });
    assert.deepEqual(
      [reply.text, reply.reasoning.text, inputs(reply), reply.usage, reply.cut],
      ["Héllo 😀", "hm", [["read", { path: "x" }]], usage, false],
    );
    assert.deepEqual(talk.deltas, [{ channel: "reasoning", text: "hm" }, { channel: "text", text: "Héllo 😀" }]);
    assert.equal((await talk.turn({ text: "hal", cut: true })).cut, true);
  });

  Deno.test(`${provider} starts each request with the bytes of the one before`, async () => {
    await using talk = await conversation(layer);
    for (let turn = 0; turn < 3; turn++) await talk.turn({ reasoning: "hm", text: "Next.", tool: "read" });
    await talk.resume();
    await talk.sent({ maxTokens: 99 });
    const bodies = talk.server.bodies.map((body) => body.replaceAll(',"cache_control":{"type":"ephemeral"}', ""));
    for (const at of [1, 2, 3]) assert.ok(bodies[at].startsWith(bodies[at - 1].replace(/\],"max_\w+":\d+\}$/, ",")));
  });

  Deno.test(`${provider} encodes a message once, however many requests carry it`, async () => {
    await using talk = await conversation(layer);
    let reads = 0;
    const result = { role: "tool", name: "read", text: "ok", failed: false };
    const messages = [talk.messages[0], Object.defineProperty(result, "callId", { get: () => `a${++reads}` })];
    const options = { signal: new AbortController().signal, onDelta() {} };
    for (const _ of [1, 2, 3]) await talk.model.complete({ system: "", tools: [], messages, maxTokens: 9 }, options);
    assert.equal(reads, 1);
    assert.match(talk.server.bodies[2], /"a1"/);
  });

  Deno.test(`${provider} sends pictures after every result, and never half a surrogate pair`, async () => {
    await using talk = await conversation(layer);
    await talk.turn({ calls: [{ tool: "read" }, { tool: "read" }] });
    talk.messages[2] = {
      ...talk.messages[2],
      text: "cut \ud83d",
      images: [{ mediaType: "image/png", base64: "UE5H" }],
    };
    const { messages } = await talk.sent();
    assert.match(talk.server.bodies[1], /cut \ufffd.*image\/png.*UE5H/);
    if (provider !== "openai-compatible") return;
    assert.deepEqual(messages.slice(3).map(({ role }) => role), ["tool", "tool", "user"]);
  });

  Deno.test(`${provider} adds request_extra, which wins`, async () => {
    await using talk = await conversation({ server: { provider, request_extra: { top_k: 20, model: "alias" } } });
    const { top_k, model } = await talk.sent();
    assert.deepEqual([top_k, model], [20, "alias"]);
  });

  Deno.test(`${provider} remembers the longest reply that the model allows`, async () => {
    await using talk = await conversation(layer);
    await talk.turn(refusal(400, "max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens"));
    await talk.sent();
    assert.deepEqual(talk.server.requests.map((body) => body.max_tokens ?? body.max_output_tokens), [8192, 4096, 4096]);
  });

  Deno.test(`${provider} turns a reply of the wrong shape into a plain error`, async () => {
    await using talk = await conversation(layer);
    for (
      const events of [
        [{ choices: [{ delta: { tool_calls: 5 } }] }],
        [{ type: "message_start" }],
        [{ type: "response.completed", response: { output: [null] } }],
        ["data: {not json\n\n"],
      ]
    ) await assert.rejects(talk.ask([sse(...events)]), { name: "ModelError", message: /^The model server at http/ });
  });
}
