import assert from "node:assert/strict";
import { connect } from "../../../runtime/model/connect.ts";
import { listModels } from "../../../runtime/model/list_models.ts";
import { serveModel } from "../../support/model_server.ts";
import { connectTo, conversation, ENV, inputs, refusal, settingsFor } from "./harness.ts";

const REQUEST = { system: "", tools: [], messages: [{ role: "user", text: "task" }], maxTokens: 9 };
const OPTIONS = { signal: new AbortController().signal, onDelta() {} };
const listing = (row) => ({ data: [{ id: "other", max_model_len: 1 }, { id: "m", ...row }] });

Deno.test("a base address gains /v1 only where it has no path of its own", async () => {
  await using server = serveModel();
  for (
    const [path, expected, provider] of [
      ...["", "/", "/v1", "/v1/", "/v1/chat/completions"].map((path) => [path, "/v1/chat/completions"]),
      ["/api/v4", "/api/v4/chat/completions"],
      ["", "/v1/responses", "openai-responses"],
      ["/v1", "/v1/messages", "anthropic"],
      ["/anthropic", "/anthropic/v1/messages", "anthropic"],
    ]
  ) {
    const { model } = await connectTo(server.origin + path, { server: { provider } });
    await model.complete(REQUEST, OPTIONS);
    assert.equal(server.hits.at(-1).path, expected);
  }
});

Deno.test("each kind of server is asked for its real window", async () => {
  let [loaded, polls] = [false, 0];
  const props = { default_generation_settings: { n_ctx: 8192 } };
  for (
    const [kind, routes] of Object.entries({
      "llama.cpp": { "/props": props },
      "llama.cpp, loading": { "/props": () => polls++ ? Response.json(props) : refusal(503, "Loading model") },
      vLLM: { "/v1/models": listing({ max_model_len: 8192 }) },
      OpenRouter: { "/v1/models": listing({ context_length: 9000, top_provider: { context_length: 8192 } }) },
      Anthropic: { "/v1/models": listing({ max_input_tokens: 8192 }) },
      "LM Studio": { "/api/v0/models": listing({ max_context_length: 131072, loaded_context_length: 8192 }) },
      Ollama: {
        "/api/ps": () => Response.json({ models: loaded ? [{ name: "m:latest", context_length: 8192 }] : [] }),
        "/api/generate": () => Response.json({ done: loaded = true }),
      },
    })
  ) {
    await using server = serveModel([], { routes });
    assert.equal((await connectTo(server.url)).window, 8192, kind);
  }
});

Deno.test("the smaller of the setting and the server's limit wins, and the profile fills in", async () => {
  for (
    const [window, context_size, expected] of [[8192, 4096, 4096], [8192, 99999, 8192], [99999, 0, 99999], [
      0,
      0,
      40960,
    ]]
  ) {
    await using server = serveModel([], { window });
    assert.equal((await connectTo(server.url, { model: { context_size } })).window, expected);
  }
});

Deno.test("an empty name takes the server's first chat model, which picks the profile and its thinking fields", async () => {
  const layer = { model: { name: "" }, server: { request_extra: { chat_template_kwargs: { other: 1 } } } };
  await using talk = await conversation(layer, { models: ["nomic-embed-text", "Qwen3-8B", "x"] });
  const { model, chat_template_kwargs } = await talk.sent();
  assert.deepEqual([model, talk.profile.name], ["Qwen3-8B", "qwen"]);
  assert.deepEqual(chat_template_kwargs, { enable_thinking: false, other: 1 });
});

Deno.test("models are listed with their windows, and a server that is gone or has none says so", async () => {
  const server = serveModel([], { routes: { "/v1/models": listing({}) } });
  assert.deepEqual(await listModels(settingsFor(server.url), ENV), [{ name: "other", window: 1 }, {
    name: "m",
    window: undefined,
  }]);
  await using bare = serveModel([], { models: [] });
  await assert.rejects(connectTo(bare.url, { model: { name: "" } }), /lists no chat model/);
  await server[Symbol.asyncDispose]();
  await assert.rejects(
    listModels(settingsFor(server.url), ENV),
    /v1\/models failed: .*Check that the server is running/,
  );
});

Deno.test("a model without tools or a system role gets both as text, in alternating turns", async () => {
  await using talk = await conversation({ model: { name: "gemma3:4b" } });
  const call = '<tool_call>\n{"name": "read", "arguments": {"path":"x"}}\n</tool_call>';
  assert.deepEqual(inputs(await talk.turn({ text: call + call })), [["read", { path: "x" }], ["read", { path: "x" }]]);
  talk.messages.push({ role: "user", text: "steer" });
  const { tools, messages: [first, ...rest] } = await talk.sent();
  const result = '<tool_response name="read">\nok\n</tool_response>\n\n';
  assert.equal(tools, undefined);
  assert.match(`${first.role}: ${first.content}`, /^user: be brief\n.*"name":"run_tests".*\n\ntask$/s);
  assert.deepEqual(rest, [
    { role: "assistant", content: `${call}\n${call}` },
    { role: "user", content: `${result}${result}steer` },
  ]);
});

Deno.test("a model of your own gets its profile, and the same message objects in every turn", async () => {
  await using server = serveModel();
  const seen = [];
  const custom = { name: "gemma-3-4b", window: 4096, complete: ({ messages }) => Promise.resolve(seen.push(messages)) };
  const { model, window } = await connect({
    settings: settingsFor(server.url),
    env: ENV,
    custom,
    signal: OPTIONS.signal,
  });
  const request = { ...REQUEST, system: "s", messages: [...REQUEST.messages, { role: "user", text: "more" }] };
  for (const _ of [1, 2]) await model.complete(request, OPTIONS);
  assert.deepEqual([window, seen[0], server.hits], [4096, [{ role: "user", text: "s\n\ntask\n\nmore" }], []]);
  assert.equal(seen[0][0], seen[1][0]);
});
