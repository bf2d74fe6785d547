import type { ToolOutput } from "../result.ts";

/** What an isolated subagent changed. */
export interface SavedPatch {
  files: number;
  /** In git's format. */
  patch: string;
}

/** A session's subagents, as the tools see them. Each method refuses by throwing a `ToolError`. */
export interface Subagents {
  run(agent: string, prompt: string): Promise<ToolOutput>;
  patch(taskId: string): Promise<SavedPatch>;
  /** The output holds the change set, for the committer. */
  apply(taskId: string): Promise<ToolOutput>;
}
