import type { ToolOutput } from "../result.ts";

type Fields = Record<string, unknown>;

/**
 * A `render` that gives one JSON object: the output's `data`, and the fields that `place` makes of its text. It runs
 * after the text was redacted and cut, so the result is always valid JSON.
 */
export function jsonResultWith(place: (text: string, output: ToolOutput) => Fields): (output: ToolOutput) => string {
  return (output) => {
    const { text, data, failure } = output;
    const notes = output.notes?.length ? output.notes : undefined;
    if (!failure) return JSON.stringify({ kind: "text", ...data, ...place(text, output), notes });
    const roots = failure.details?.roots;
    const message = Array.isArray(roots) ? `${text}. Permitted roots: ${roots.join(", ")}` : text;
    return JSON.stringify({ kind: "error", error: { code: failure.code, message }, notes });
  };
}

export const jsonResult: (output: ToolOutput) => string = jsonResultWith((text) => text === "" ? {} : { text });

/** A list as text, one JSON value a line, so that it is redacted, scanned and cut like any other. */
export function toRows(values: unknown[]): string {
  return values.map((value) => JSON.stringify(value)).join("\n");
}

/** The list again. A line that is no longer JSON, such as the mark of a cut, stays as a string. */
export function fromRows(text: string): unknown[] {
  return text.split("\n").filter(Boolean).map((line) => {
    try {
      return JSON.parse(line);
    } catch {
      return line;
    }
  });
}
