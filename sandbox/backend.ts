import type { Policy, Program } from "./policy.ts";

export type BackendName = "bwrap" | "landlock" | "none";

/** What a backend promises under one policy. */
export interface Confinement {
  backend: BackendName;
  /** The mechanisms in force. */
  layers: string[];
  /** What the policy asks for and this backend cannot enforce, in words for the operator. */
  gaps: string[];
  /** Variables that commands need in order to find their private folders. */
  env: Record<string, string>;
}

/** Policy in, confined process out. */
export interface Backend {
  /**
   * The program that runs `program` confined. Everything that it starts ends when it does, and it ends on SIGTERM.
   * Throws a `SandboxError` if this machine lacks what the backend needs.
   */
  confine(program: Program, policy: Policy, searchPath: string): Confinement & { program: Program };
  /** The cause and the remedy, from what a failed start printed. */
  explain?(stderr: string): string | undefined;
}

/** The sandbox cannot start. The message names the cause and the next step. */
export class SandboxError extends Error {
  override name = "SandboxError";
}
