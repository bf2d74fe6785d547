import type { ToolOutput } from "../result.ts";
import type { Excerpt } from "./output_buffer.ts";

/** The result of a program that was stopped by its deadline or by the operator, with what it had printed. */
export function stopped(signal: AbortSignal, timeoutMessage: string, { text, dropped }: Excerpt): ToolOutput {
  const late = signal.reason === "timeout";
  const message = late ? timeoutMessage : "interrupted by the operator; what it had done by then stays done";
  return {
    text: text === "" ? message : `${message}\n${text}`,
    dropped,
    status: late ? "timed_out" : "error",
    failure: { code: late ? "timeout" : "interrupted", form: "plain" },
  };
}
