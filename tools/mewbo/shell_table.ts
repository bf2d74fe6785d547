import type { Process } from "../commands/process.ts";
import { ToolError } from "../result.ts";

/** The background shells of one session, running or finished. */
export const MAX_SHELLS = 32;
/** The milliseconds that a background shell lives after the last call that named it. */
export const MAX_IDLE_MS = 3_600_000;
/** Between SIGTERM and SIGKILL. */
export const SHELL_GRACE_MS = 3000;

export interface Shell {
  id: string;
  command: string;
  cwd: string;
  tty: boolean;
  process: Process;
  started: number;
  ended?: number;
  /** Where the last read ended. Output after it that has left the buffer was never seen. */
  readTo: number;
}

export function statusOf({ process }: Shell): "running" | "exited" {
  return process.exitCode === null ? "running" : "exited";
}

export class ShellTable {
  /** Least recently used first. */
  readonly #held = new Map<string, { shell: Shell; idle: ReturnType<typeof setTimeout> }>();
  #count = 0;

  constructor(readonly idleMs = MAX_IDLE_MS) {}

  async add(about: Pick<Shell, "command" | "cwd" | "tty">, start: () => Promise<Process>): Promise<Shell> {
    if (this.#held.size >= MAX_SHELLS) this.#evict();
    const process = await start();
    const shell: Shell = { ...about, id: `shell_${++this.#count}`, process, started: performance.now(), readTo: 0 };
    process.ended.then(() => shell.ended = performance.now());
    return this.#touch(shell);
  }

  get(id: string): Shell {
    const held = this.#held.get(id);
    if (held) return this.#touch(held.shell);
    throw new ToolError(
      "unknown_shell",
      `there is no shell ${JSON.stringify(id)}. The "list" operation names them; none survives a pause of the session.`,
    );
  }

  newestFirst(): Shell[] {
    return [...this.#held.values()].map(({ shell }) => shell).sort((a, b) => b.started - a.started);
  }

  #touch(shell: Shell): Shell {
    this.#forget(shell);
    const idle = setTimeout(() => shell.process.stop(SHELL_GRACE_MS), this.idleMs);
    this.#held.set(shell.id, { shell, idle });
    return shell;
  }

  #forget({ id }: Shell): void {
    clearTimeout(this.#held.get(id)?.idle);
    this.#held.delete(id);
  }

  #evict(): void {
    const finished = this.#held.values().find(({ shell }) => statusOf(shell) === "exited");
    if (!finished) {
      throw new ToolError(
        "too_many_shells",
        `a session holds at most ${MAX_SHELLS} shells, and all are running. Kill one with shell_session_tool.`,
      );
    }
    this.#forget(finished.shell);
  }
}

export function shellTable(): ShellTable {
  return new ShellTable();
}
