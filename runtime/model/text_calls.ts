import { isTable } from "../config/layers.ts";
import { CUT_OFF, MAX_ARGUMENT_DEPTH, parseArguments } from "./arguments.ts";
import type { Fields } from "./body.ts";
import { jsonSpan } from "./json_span.ts";
import type { ToolCall, ToolSchema } from "./types.ts";

/** The start of a call, or of something that only quotes or considers one. */
const LANDMARK = new RegExp(
  [
    /^[ \t]*(?:[-*+] |\d{1,3}[.)] )?(?<fence>`{3,}(?=[^`\n]*$)|~{3,})/,
    /(?<thought><think>)/,
    /^ {0,3}>.*|(?<!`)(?<ticks>`{1,3})(?!`).{1,1000}?(?<!`)\k<ticks>(?!`)/,
    /(?<hermes><tool_call>\s*)(?=\{)/,
    /(?:<tool_call>\s*)?<function=(?<qwen>[^<>\s]{1,200})>/,
    /\[TOOL_CALLS\](?<mistral>[\w.-]{1,200})\[ARGS\](?=\{)/,
  ].map(({ source }) => source).join("|"),
  "gm",
);

interface Found {
  call: ToolCall;
  end: number;
}

/** Finds the calls that a model wrote as text, and gives the text without them. */
export function textCalls(source: string, tools: readonly ToolSchema[]): { text: string; calls: ToolCall[] } {
  const bare = bareCall(source.trim(), tools);
  if (bare) return { text: "", calls: [bare] };

  const calls: ToolCall[] = [];
  const landmark = new RegExp(LANDMARK);
  let [text, copied] = ["", 0];
  for (let match; (match = landmark.exec(source));) {
    const { fence, thought, hermes, qwen, mistral } = match.groups!;
    const from = landmark.lastIndex;
    if (fence) landmark.lastIndex = fenceEnd(source, from, fence);
    if (thought) landmark.lastIndex = past(source, "</think>", from);
    const found = qwen ? qwenCall(source, from, qwen, tools) : (hermes || mistral) && jsonCall(source, from, mistral);
    if (!found) continue;
    calls.push(found.call);
    text += source.slice(copied, match.index);
    copied = landmark.lastIndex = found.end + (matchAt(/\s*<\/tool_call>/y, source, found.end)?.[0].length ?? 0);
  }
  return { text: calls.length > 0 ? (text + source.slice(copied)).trim() : source, calls };
}

function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

function past(source: string, marker: string, from: number): number {
  const at = source.indexOf(marker, from);
  return at < 0 ? source.length : at + marker.length;
}

function fenceEnd(source: string, from: number, fence: string): number {
  const closing = matchAt(new RegExp(`^[ \\t]*${fence[0]}{${fence.length},}[ \\t]*$`, "gm"), source, from);
  return closing ? closing.index + closing[0].length : source.length;
}

function namedCall({ name, arguments: given, parameters }: Fields): ToolCall {
  const input = given ?? parameters ?? {};
  return {
    id: "",
    name: typeof name === "string" ? name : "",
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  };
}

/** A reply that is nothing but `{"name": …, "arguments": …}`, for a tool on offer. */
function bareCall(source: string, tools: readonly ToolSchema[]): ToolCall | undefined {
  const parsed = source.startsWith("{") && parseArguments(source);
  if (!parsed || "fault" in parsed) return undefined;
  const { name, ...rest } = parsed.value;
  const fits = /^(arguments|parameters)$/.test(Object.keys(rest).join()) && tools.some((tool) => tool.name === name);
  return fits ? namedCall(parsed.value) : undefined;
}

/** Hermes puts the name inside the object. Mistral puts it in front. */
function jsonCall(source: string, from: number, name?: string): Found {
  const span = jsonSpan(source, from);
  const end = span.end ?? source.length;
  const json = source.slice(from, end);
  if (name) return { call: { id: "", name, arguments: json }, end };
  const parsed = parseArguments(span.end ? json : json.split("</tool_call>", 1)[0]);
  if ("value" in parsed) return { call: namedCall(parsed.value), end };
  const guessed = /"name"\s*:\s*"([\w.-]+)"/.exec(json)?.[1] ?? "";
  return { call: { id: "", name: guessed, arguments: "{}", fault: parsed.fault }, end };
}

function qwenCall(source: string, from: number, name: string, tools: readonly ToolSchema[]): Found | undefined {
  // Anything else after the tag is prose about it.
  if (!matchAt(/\s*(<parameter=|<\/function>|$)/y, source, from)) return undefined;
  const properties = tools.find((tool) => tool.name === name)?.parameters.properties;
  const entries: [string, unknown][] = [];
  let at = from;
  for (let match; (match = matchAt(/\s*<parameter=([^<>\s]{1,200})>(?:\r?\n)?/y, source, at));) {
    const start = at + match[0].length;
    const close = source.indexOf("</parameter>", start);
    if (close < 0) return { call: { id: "", name, arguments: "{}", fault: CUT_OFF }, end: source.length };
    const value = source.slice(start, close).replace(/\r?\n$/, "");
    entries.push([match[1], typed(value, isTable(properties) ? properties[match[1]] : undefined)]);
    at = close + "</parameter>".length;
  }
  const closing = matchAt(/\s*<\/function>/y, source, at);
  const call = { id: "", name, arguments: JSON.stringify(Object.fromEntries(entries)) };
  if (closing) return { call, end: at + closing[0].length };
  const fault = "This call did not run: it has no closing </function> after its last parameter. Send it again, whole.";
  return { call: { ...call, arguments: "{}", fault }, end: at };
}

/** This form has no quotes, so only the schema can tell the number 7 from the name "7". */
function typed(text: string, schema: unknown): unknown {
  const types = typesOf(schema);
  if (types.length === 0 || types.includes("string")) return text;
  if (types.includes("boolean") && /^(true|false)$/i.test(text.trim())) return text.trim().toLowerCase() === "true";
  try {
    return jsonSpan(text, 0).depth > MAX_ARGUMENT_DEPTH ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

function typesOf(schema: unknown): unknown[] {
  if (!isTable(schema)) return [];
  return [schema.type ?? [], [schema.anyOf, schema.oneOf].flat().flatMap(typesOf)].flat();
}
