import type { ToolSettings } from "./settings.ts";

/** The model asked the operator something, and the run waits for the answer. */
export interface QuestionEvent {
  /** The event's type. */
  type: "question";
  /** The question, verbatim. */
  question: string;
}

/** The model asked to end the task. */
export interface DoneEvent {
  /** The event's type. */
  type: "done";
  /** Its closing words. */
  message: string;
}

/** The trace events that tools cause. */
export type ToolEvent = QuestionEvent | DoneEvent;

/** What a tool that runs in the runtime can see of its session and do to it. */
export interface ToolSession {
  settings: ToolSettings;
  signal: AbortSignal;
  /** Whether the session has used its one question. */
  hasAsked: boolean;
  record(event: ToolEvent): void;
  /** The full text behind `yuj://results/N`. */
  storedResult(n: number): string | undefined;
  /** The schema of an enabled tool, as the model would get it. */
  schemaOf(tool: string): { name: string; description: string; parameters: Record<string, unknown> } | undefined;
}
