import { tag } from "./markup.ts";
import type { ToolOutput } from "./result.ts";
import type { ToolSettings } from "./settings.ts";
import type { Tool } from "./tool.ts";

const KINDS = { ok: undefined, error: "tool_exception", timed_out: "timeout", blocked: "harness_gate" };

function sorted(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1));
}

/** The text, then each note on a line of its own. */
export function withNotes(text: string, notes: string[] = []): string {
  if (notes.length === 0) return text;
  return text + (text === "" || text.endsWith("\n") ? "" : "\n") + notes.join("\n");
}

function body({ text, failure }: ToolOutput): string {
  if (!failure || failure.form === "kind") return text;
  if (failure.form === "plain") return /^REJECTED:/.test(text) ? text : `ERROR: ${text}`;
  const error = { ...failure.details, message: text, type: failure.code, version: 1 };
  return `ERROR: ${JSON.stringify({ error }, sorted)}`;
}

/** How the `yuj` catalog words a result. */
export function envelope(output: ToolOutput, tool: Tool, { tools }: ToolSettings): string {
  const { failure, status = "ok" } = output;
  const text = withNotes(body(output), output.notes);
  const wrapped = (status: string, error_kind?: string): string =>
    tag("tool_result", { tool_name: tool.name, status, error_kind, v: 1 }, text);
  if (failure?.form === "kind") return wrapped("error", failure.code);
  if (!tools.unified_envelope.enabled) return text;
  return wrapped(status, status === "error" && !failure ? "nonzero_exit" : KINDS[status]);
}
