import { askModel } from "../../../runtime/model/ask.ts";
import { connect } from "../../../runtime/model/connect.ts";
import { settingsSchema } from "../../../runtime/config/schema.ts";
import { serveModel } from "../../support/model_server.ts";

export const PROVIDERS = ["openai-compatible", "anthropic", "openai-responses"];
export const ENV = { HOME: "/nonexistent" };

const object = (properties) => ({ type: "object", properties });
const [string, integer] = [{ type: "string" }, { type: "integer" }];
export const TOOLS = [
  { name: "read", description: "Read.", parameters: object({ path: string, limit: integer }) },
  { name: "write", description: "Write.", parameters: object({ path: string, content: string }) },
  {
    name: "run_tests",
    description: "Test.",
    parameters: object({ all: { type: "boolean" }, only: { type: "array" } }),
  },
];

export const D = (delta) => ({ choices: [{ index: 0, delta }] });
export const T = (call) => D({ tool_calls: [call] });
export const END = (reason) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta: {}, finish_reason: reason }] })}\n\ndata: [DONE]\n\n`;
export const refusal = (status, body, headers) =>
  Response.json(typeof body === "string" ? { error: { message: body } } : body, { status, headers });

export function settingsFor(url, { server, model } = {}) {
  return settingsSchema.parse({ server: { base_url: url, ...server }, model: { name: "m", ...model } });
}

export function connectTo(url, layer, env = ENV) {
  return connect({ settings: settingsFor(url, layer), env, signal: new AbortController().signal });
}

/** A conversation with a scripted server. `turn` queues replies, asks once, and adds a result for each call. */
export async function conversation(layer = {}, options = {}) {
  const queue = [];
  const server = serveModel((body) => {
    const next = queue.shift() ?? { text: "done" };
    return typeof next === "function" ? next(body) : next;
  }, options);
  const talk = {
    server,
    ...await connectTo(server.url, layer),
    messages: [{ role: "user", text: "task" }],
    deltas: [],
    retries: [],
    notices: [],
    ask(replies = [], { retries = 0, signal = new AbortController().signal, ...request } = {}) {
      queue.splice(0, Infinity, ...replies);
      return askModel(talk.model, {
        system: "be brief",
        tools: TOOLS,
        messages: talk.messages,
        maxTokens: 8192,
        ...request,
      }, {
        signal,
        retries,
        isIdUsed: (id) => talk.messages.some(({ callId }) => callId === id),
        onDelta: (delta) => talk.deltas.push(delta),
        onRetry: (retry) => talk.retries.push(retry),
        onNotice: (text) => talk.notices.push(text),
      });
    },
    async turn(...replies) {
      const reply = await talk.ask(replies);
      const { text, calls, reasoning } = reply;
      talk.messages.push(
        { role: "assistant", text, calls, reasoning },
        ...calls.map(({ id, name, fault }) => ({
          role: "tool",
          callId: id,
          name,
          text: fault ?? "ok",
          failed: !!fault,
        })),
      );
      return reply;
    },
    /** The next request's body. */
    async sent(request) {
      await talk.ask([], request);
      return server.requests.at(-1);
    },
    /** Goes on as a new process would: with a new connection, and messages that have been through JSON. */
    async resume(changed = layer) {
      Object.assign(talk, await connectTo(server.url, changed), {
        messages: JSON.parse(JSON.stringify(talk.messages)),
      });
    },
    [Symbol.asyncDispose]: server[Symbol.asyncDispose],
  };
  return talk;
}

export const inputs = ({ calls }) =>
  calls.map((call) => [call.name, call.fault ? "fault" : JSON.parse(call.arguments)]);
