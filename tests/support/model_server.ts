/** One server-sent event for each item. A string is sent as it is; an object with a `type` also names its event. */
export function sse(...items) {
  const text = items.map((item) =>
    typeof item === "string" ? item : `${item.type ? `event: ${item.type}\n` : ""}data: ${JSON.stringify(item)}\n\n`
  );
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream" } });
}

function chat({ text, reasoning, calls, cut, usage }) {
  const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
  return sse(
    chunk({ role: "assistant", content: null }),
    ...(reasoning ? [chunk({ reasoning_content: reasoning })] : []),
    ...(text ? [chunk({ content: text })] : []),
    ...calls.flatMap(({ id, name, json }, index) => [
      chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      chunk({ tool_calls: [{ index, function: { arguments: json } }] }),
    ]),
    chunk({}, cut ? "length" : calls.length ? "tool_calls" : "stop"),
    {
      choices: [],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached },
      },
    },
    "data: [DONE]\n\n",
  );
}

function messages({ text, reasoning, calls, cut, usage }) {
  const blocks = calls.map(({ id, name, json }) => [
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json: json },
  ]);
  if (text) blocks.unshift([{ type: "text", text: "" }, { type: "text_delta", text }]);
  if (reasoning) {
    blocks.unshift([
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: reasoning },
      { type: "signature_delta", signature: "signed" },
    ]);
  }
  const input = { input_tokens: usage.input - usage.cached, cache_read_input_tokens: usage.cached, output_tokens: 1 };
  return sse(
    { type: "message_start", message: { id: "msg_1", role: "assistant", content: [], usage: input } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: cut ? "max_tokens" : calls.length ? "tool_use" : "end_turn" },
      usage: { output_tokens: usage.output },
    },
    { type: "message_stop" },
  );
}

const EMPTY_AT_FIRST = { message: { content: [] }, function_call: { arguments: "" }, reasoning: { summary: [] } };

function responses({ text, reasoning, calls, cut, usage }) {
  const items = calls.map(({ id, name, json }) => [
    { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: json },
    { type: "response.function_call_arguments.delta", delta: json },
  ]);
  if (text) {
    items.unshift([
      { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text }] },
      { type: "response.output_text.delta", delta: text },
    ]);
  }
  if (reasoning) {
    items.unshift([
      { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: reasoning }], encrypted_content: "E" },
      { type: "response.reasoning_summary_text.delta", delta: reasoning },
    ]);
  }
  return sse(
    ...items.flatMap(([item, delta], output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, ...EMPTY_AT_FIRST[item.type] } },
      { ...delta, output_index, item_id: item.id },
      { type: "response.output_item.done", output_index, item },
    ]),
    {
      type: cut ? "response.incomplete" : "response.completed",
      response: {
        id: "resp_1",
        output: items.map(([item]) => item),
        incomplete_details: cut ? { reason: "max_output_tokens" } : null,
        usage: {
          input_tokens: usage.input,
          output_tokens: usage.output,
          total_tokens: usage.input + usage.output,
          input_tokens_details: { cached_tokens: usage.cached },
        },
      },
    },
  );
}

const WIRES = { "/chat/completions": chat, "/messages": messages, "/responses": responses };

/**
 * A scripted model on loopback that speaks all three wires, chosen by path.
 *
 * A script entry is `{ text }`, `{ tool, input }`, `{ calls: [{ tool, input }], text? }`, a Response, or a function
 * of the parsed body (and the Request) that gives one of those, at once or later. An object may add `reasoning`, `cut`
 * and `usage: { input, cached, output }`; usage is otherwise a token for four bytes. After the script, the answer is
 * `{ text: "done" }`. A function in place of the script answers every request.
 *
 * `options.models` are the names that `/v1/models` lists, `options.window` is what `/props` reports, and
 * `options.routes` maps other paths to JSON values or handlers. `options.keep = false` stores no request, and
 * `options.onBody` gets each one's text as it arrives.
 *
 * `requests` holds the parsed bodies of the model requests, and `bodies` their text. `hits` holds the method, path and
 * headers of every request.
 */
export function serveModel(script = [], options = {}) {
  const { models = ["scripted"], window, routes = {}, keep = true, onBody, ...listen } = options;
  const known = {
    "/v1/models": { data: models.map((id) => ({ id })) },
    ...(window && { "/props": { default_generation_settings: { n_ctx: window } } }),
    ...routes,
  };
  const requests = [], bodies = [], hits = [];
  let turn = 0, callCount = 0;

  async function answer(request) {
    const path = new URL(request.url).pathname;
    if (keep) hits.push({ method: request.method, path, headers: Object.fromEntries(request.headers) });
    if (path in known) return typeof known[path] === "function" ? known[path](request) : Response.json(known[path]);
    const wire = Object.entries(WIRES).find(([ending]) => path.endsWith(ending))?.[1];
    if (!wire || request.method !== "POST") return Response.json({ error: { message: "Not found" } }, { status: 404 });

    const text = await request.text();
    onBody?.(text);
    const body = JSON.parse(text);
    if (keep) {
      requests.push(body);
      bodies.push(text);
    }
    let entry = typeof script === "function" ? script : script[turn++] ?? { text: "done" };
    if (typeof entry === "function") entry = await entry(body, request);
    if (entry instanceof Response) return entry;

    const calls = (entry.calls ?? (entry.tool ? [entry] : [])).map(({ id, tool, input }) => ({
      id: id ?? `call_${++callCount}`,
      name: tool,
      json: JSON.stringify(input ?? {}),
    }));
    const output = Math.ceil(JSON.stringify([entry.text, calls]).length / 4);
    return wire({ ...entry, calls, usage: { input: Math.ceil(text.length / 4), cached: 0, output, ...entry.usage } });
  }

  // Aborting, unlike shutdown(), does not wait for a reply that a test has left hanging.
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal, ...listen }, answer);
  const origin = `${listen.cert ? "https" : "http"}://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    url: `${origin}/v1`,
    requests,
    bodies,
    hits,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
