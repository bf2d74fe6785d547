import type {
  ChatCompletionChunk,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { assemble, encodeItems, type Fields, onceEach, withCommas } from "./body.ts";
import type { Message, Model, ModelRequest, ToolCall, ToolMessage, Usage } from "./types.ts";
import { type Reader, type Reading, tokenCount, wireModel, type WireOptions, type Writing } from "./wire.ts";

const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;
/** Fields that help where they are known, and that some strict services refuse. */
const OPTIONAL_FIELDS = ["stream_options", "chat_template_kwargs"];

interface CallPiece extends Partial<ChatCompletionChunk.Choice.Delta.ToolCall> {
  /** Gemini's thought signature. */
  extra_content?: unknown;
}

/** A piece of OpenRouter's `reasoning_details`. */
interface Detail {
  type: string;
  index?: number;
  text?: string;
  summary?: string;
}

interface Piece {
  /** Mistral's reasoning models send a list. */
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: Detail[];
  tool_calls?: CallPiece[];
}

interface Chunk extends Pick<ChatCompletionChunk, "usage"> {
  /** `message` comes from a server that does not stream. */
  choices?: { delta?: Piece; message?: Piece; finish_reason?: string | null; error?: unknown }[];
  /** llama.cpp's own count of cached tokens. */
  timings?: { cache_n?: number };
}

/** What goes back: fields of the message, and the `extra_content` of each call. */
interface Payload {
  fields: Fields;
  signatures?: unknown[];
}

/** OpenAI's chat completions, as llama.cpp, Ollama, vLLM, LM Studio and OpenRouter speak it. */
export function chatModel(options: WireOptions): Model {
  const { endpoint, name, thinking } = options;
  const fields: Fields = { model: name, stream: true, stream_options: { include_usage: true }, ...thinking };
  // Ollama knows only the old name, and OpenAI's reasoning models only the new one.
  let cap = endpoint.base.hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens";

  function writer({ payloadOf, withExtra }: Writing): (request: ModelRequest) => Uint8Array<ArrayBuffer> {
    const encode = onceEach((message: Message) => [
      toParam(message, message.role === "assistant" ? payloadOf(message) as Payload | undefined : undefined),
    ]);
    const encodeImages = onceEach((message: ToolMessage) => [imagesParam(message)]);
    return ({ system, tools, messages, maxTokens }) => {
      const items = system ? [encodeItems([{ role: "system", content: system }])] : [];
      // A result holds only text, and nothing may come between the results of one reply.
      const images: Uint8Array[] = [];
      messages.forEach((message, at) => {
        items.push(encode(message));
        if (message.role === "tool" && message.images?.length) images.push(encodeImages(message));
        if (images.length > 0 && messages[at + 1]?.role !== "tool") items.push(...images.splice(0));
      });
      const offered = tools.map(({ name, description, parameters }): ChatCompletionFunctionTool => (
        { type: "function", function: { name, description, parameters } }
      ));
      const all = withExtra({ ...fields, tools: offered.length > 0 ? offered : null, [cap]: maxTokens });
      return assemble(all, "messages", withCommas(items), cap);
    };
  }

  function yieldTo(refusal: string): boolean {
    if (cap === "max_tokens" && refusal.includes("max_completion_tokens")) {
      cap = "max_completion_tokens";
      return true;
    }
    const field = OPTIONAL_FIELDS.find((field) => field in fields && refusal.includes(field));
    return field !== undefined && delete fields[field];
  }

  const staleReasoning = /reasoning_content|reasoning_details|\.reasoning\b|signature/i;
  return wireModel({ route: "chat/completions", writer, reader, staleReasoning, yieldTo }, options);
}

function toParam(message: Message, payload?: Payload): ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text };
    case "assistant": {
      const calls = message.calls.map((call, at) => ({
        id: call.id,
        type: "function" as const,
        function: { name: call.name, arguments: call.arguments },
        extra_content: payload?.signatures?.[at] ?? undefined,
      }));
      return {
        role: "assistant",
        content: message.text,
        ...payload?.fields,
        ...(calls.length && { tool_calls: calls }),
      };
    }
  }
}

function imagesParam({ callId, images = [] }: ToolMessage): ChatCompletionMessageParam {
  const parts = images.map(({ mediaType, base64 }) => (
    { type: "image_url" as const, image_url: { url: `data:${mediaType};base64,${base64}` } }
  ));
  return { role: "user", content: [{ type: "text", text: `From the result of call ${callId}:` }, ...parts] };
}

interface Draft extends ToolCall {
  index?: number;
  signature?: unknown;
}

function reader({ origin, onDelta, failure }: Reading): Reader<Chunk> {
  const drafts: Draft[] = [];
  const details: Detail[] = [];
  let [text, thought] = ["", ""];
  let thoughtField: string | undefined;
  let reason: string | undefined;
  let usage: Usage | undefined;
  return {
    take(chunk) {
      if (chunk.usage) {
        usage = {
          input: tokenCount(chunk.usage.prompt_tokens),
          cached: tokenCount(chunk.usage.prompt_tokens_details?.cached_tokens ?? chunk.timings?.cache_n),
          output: tokenCount(chunk.usage.completion_tokens),
        };
      }
      const choice = chunk.choices?.[0];
      if (!choice) return false;
      if (choice.error || choice.finish_reason === "error") throw failure(choice.error ?? "generation failed");
      reason = choice.finish_reason || reason;
      const piece = choice.delta ?? choice.message ?? {};

      // Some servers send the same text under both names.
      const field = REASONING_FIELDS.find((field) => piece[field] && typeof piece[field] === "string");
      if (field) {
        thoughtField ??= field;
        thought += piece[field];
        onDelta({ channel: "reasoning", text: piece[field]! });
      }
      for (const detail of piece.reasoning_details ?? []) addDetail(details, detail);
      const content = piece.content || piece.refusal || "";
      const said = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
      text += said;
      if (said) onDelta({ channel: "text", text: said });
      for (const call of piece.tool_calls ?? []) addCallPiece(drafts, call);
      return false;
    },
    finish(done) {
      if (!reason && !done) return undefined;
      if (reason === "content_filter") throw failure({ code: 400, message: "its content filter stopped the reply" });
      const signatures = drafts.map(({ signature }) => signature ?? null);
      const payload: Payload = {
        fields: {
          ...(thoughtField && { [thoughtField]: thought }),
          ...(details.length > 0 && { reasoning_details: details }),
        },
        ...(signatures.some(Boolean) && { signatures }),
      };
      const reasoned = thoughtField || details.length > 0 || payload.signatures;
      return {
        text,
        calls: drafts.map((draft) => ({ id: draft.id, name: draft.name, arguments: draft.arguments })),
        reasoning: reasoned ? { origin, text: thought, payload } : undefined,
        cut: reason === "length",
        usage,
      };
    },
  };
}

/** The most calls that may be interleaved. It keeps the search for a piece's call short. */
const OPEN_CALLS = 256;

/** Servers leave out the index, or the id, or give every call the same one. */
function addCallPiece(drafts: Draft[], { index, id, function: part, extra_content }: CallPiece): void {
  const name = String(part?.name ?? "");
  const given: unknown = part?.arguments ?? "";
  const text = typeof given === "string" ? given : JSON.stringify(given);
  const candidates = drafts.slice(-OPEN_CALLS).filter((draft) => typeof index !== "number" || draft.index === index);
  let draft = candidates.findLast((draft) => id && draft.id === id) ?? candidates.at(-1);
  const renamed = id && draft?.id && id !== draft.id && (name || !text);
  const restarted = !id && name && draft?.name &&
    (name !== draft.name || (text.startsWith("{") && draft.arguments.endsWith("}")));
  if (!draft || renamed || restarted) drafts.push(draft = { index, id: "", name: "", arguments: "" });
  draft.id ||= String(id ?? "");
  draft.name ||= name;
  draft.arguments += text;
  draft.signature ??= extra_content;
}

/** A signature covers a whole block, so the pieces of one block are joined again. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || last?.type !== piece.type || last.index !== piece.index) return void details.push({ ...piece });
  const filled = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
  Object.assign(last, filled, { [field]: (last[field] ?? "") + (piece[field] ?? "") });
}
