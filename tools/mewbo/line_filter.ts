import { runInNewContext } from "node:vm";
import { ToolError } from "../result.ts";

/** The milliseconds that a shell's `filter` may take. One that hung would cost the Worker and every shell. */
export const MAX_FILTER_MS = 2000;

/** A function that keeps the lines of a text in which `filter` finds a match. */
export function lineFilter(filter: string): (text: string) => string {
  let pattern: RegExp;
  try {
    pattern = new RegExp(filter);
  } catch (error) {
    throw new ToolError("bad_pattern", `${(error as Error).message}. Put \\ before a literal ( [ { . or *.`);
  }
  return (text) => {
    const keep = (): string =>
      text.split(/(?<=\n)/).filter((line) => pattern.test(line.replace(/\r?\n$/, ""))).join("");
    try {
      return runInNewContext("keep()", { keep }, { timeout: MAX_FILTER_MS });
    } catch {
      throw new ToolError("bad_pattern", "the filter took too long. Read again with a simpler one.");
    }
  };
}
