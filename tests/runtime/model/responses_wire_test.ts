import assert from "node:assert/strict";
import { sse } from "../../support/model_server.ts";
import { conversation, refusal } from "./harness.ts";

const RESPONSES = { server: { provider: "openai-responses" }, model: { thinking_level: "low" } };
const REASONING = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "E1" };
const CALL = { type: "function_call", id: "fc_1", call_id: "a", name: "read", arguments: '{"path":"x"}' };

const stream = (...items) =>
  sse(...items.map((item) => ({ type: "response.output_item.done", item })), {
    type: "response.completed",
    response: {},
  });

Deno.test("nothing is stored, and encrypted reasoning goes back ahead of its call, also after a resume", async () => {
  await using talk = await conversation(RESPONSES);
  await talk.turn(stream(REASONING, CALL));
  await talk.resume();
  const { store, include, reasoning, input, tools } = await talk.sent();
  assert.deepEqual([store, include, reasoning], [false, ["reasoning.encrypted_content"], { effort: "low" }]);
  assert.deepEqual(input.slice(1), [REASONING, CALL, { type: "function_call_output", call_id: "a", output: "ok" }]);
  assert.equal(tools[0].strict, false);
});

Deno.test("refused encrypted content costs one retry without it", async () => {
  await using talk = await conversation(RESPONSES);
  const refused = () =>
    refusal(400, { error: { message: "It could not be verified.", code: "invalid_encrypted_content" } });
  await talk.turn(stream(REASONING, CALL));
  await assert.rejects(talk.ask([refused, refused, refused]), { kind: "fatal" });
  assert.equal(talk.server.requests.length, 3);
  const { id: _, ...unlinked } = CALL;
  assert.deepEqual(talk.server.requests[2].input.slice(1, -1), [unlinked]);
});

Deno.test("reasoning that is only an id does not go back", async () => {
  await using talk = await conversation(RESPONSES);
  await talk.turn(stream({ type: "reasoning", id: "rs_1", summary: [] }, CALL));
  assert.deepEqual((await talk.sent()).input.map(({ type }) => type), [
    undefined,
    "function_call",
    "function_call_output",
  ]);
});

Deno.test("the reasoning that goes back is the streamed item's, not the final list's", async () => {
  await using talk = await conversation(RESPONSES);
  await talk.turn(sse({ type: "response.output_item.done", item: REASONING }, {
    type: "response.completed",
    response: { output: [{ ...REASONING, encrypted_content: null }, CALL] },
  }));
  assert.deepEqual((await talk.sent()).input.slice(1, 3), [REASONING, CALL]);
});

Deno.test("a message's phase goes back even when the reply had no reasoning", async () => {
  await using talk = await conversation(RESPONSES);
  const content = [{ type: "output_text", text: "Looking." }];
  await talk.turn(stream({ type: "message", id: "msg_1", phase: "commentary", content }, CALL));
  const [, message, call] = (await talk.sent()).input;
  assert.deepEqual([message.phase, message.id, call.id], ["commentary", undefined, undefined]);
});

Deno.test("a failed response is retried only when another attempt could pass", async () => {
  await using talk = await conversation(RESPONSES);
  for (const [code, passes] of [["server_error", true], ["invalid_image", false], ["data_residency_mismatch", false]]) {
    const failed = sse({ type: "response.failed", response: { error: { code, message: "No." } } });
    assert.equal(await talk.ask([failed], { retries: 1 }).then(() => true, () => false), passes, code);
  }
});
