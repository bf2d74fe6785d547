import { CUT_OFF, parseArguments } from "./arguments.ts";
import { textCalls } from "./text_calls.ts";
import type { ModelReply, ToolCall, ToolSchema } from "./types.ts";

/** The most calls that are taken from one reply. */
export const MAX_CALLS = 128;

/** What every wire takes as an id: Anthropic limits the characters, and OpenAI the length. */
const VALID_ID = /^[\w-]{1,40}$/;
const MAX_NAME_CHARS = 64;

interface Repair {
  tools: readonly ToolSchema[];
  isIdUsed(id: string): boolean;
  onNotice(text: string): void;
}

/** Makes a reply fit to store and to send back on any wire. A call that cannot safely run gets a `fault`. */
export function repairReply(reply: ModelReply, { tools, isIdUsed, onNotice }: Repair): ModelReply {
  const { text, calls } = reply.calls.length === 0 && tools.length > 0 ? textCalls(reply.text, tools) : reply;
  if (calls.length > MAX_CALLS) {
    onNotice(`The model made ${calls.length} calls at once. The first ${MAX_CALLS} are kept.`);
  }
  const taken = new Set<string>();
  const repaired = calls.slice(0, MAX_CALLS).map((call, at): ToolCall => {
    let id = call.id ?? "";
    // Mistral's templates insist on nine letters or digits.
    while (!VALID_ID.test(id) || taken.has(id) || isIdUsed(id)) id = crypto.randomUUID().slice(-9);
    taken.add(id);
    const name = cleanName(call.name, tools);
    const unnamed = name ? undefined : { fault: "This call did not run: it names no tool." };
    const input = checkArguments(call, Boolean(reply.cut) && at === calls.length - 1);
    return { id, name: name || "unnamed", ...unnamed, ...input };
  });
  return { ...reply, text, calls: repaired };
}

/** gpt-oss leaks its channel markers and its namespace into names. */
function cleanName(given: string, tools: readonly ToolSchema[]): string {
  if (tools.some(({ name }) => name === given)) return given;
  const bare = given.split("<|", 1)[0].trim().replace(/^functions[./]/, "");
  const alike = tools.filter(({ name }) => name.toLowerCase() === bare.toLowerCase());
  return alike.length === 1 ? alike[0].name : bare.slice(0, MAX_NAME_CHARS).replace(/[^\w-]/g, "_");
}

function checkArguments(call: ToolCall, cut: boolean): Pick<ToolCall, "arguments" | "fault"> {
  if (call.fault) return { arguments: "{}", fault: call.fault };
  const source = (typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? null)).trim();
  if (source === "" || source === "null") return cut ? { arguments: "{}", fault: CUT_OFF } : { arguments: "{}" };
  const parsed = parseArguments(source);
  return "fault" in parsed ? { arguments: "{}", fault: parsed.fault } : { arguments: parsed.text };
}
