import { ToolError } from "../result.ts";

/** How many ended processes stay readable. Each may hold a full buffer. */
export const MAX_ENDED = 16;

/** Numbers the processes that outlive the call that started them. */
export class ProcessTable<Entry extends { readonly exitCode: number | null }> {
  readonly #entries = new Map<string, Entry>();
  #count = 0;

  constructor(readonly prefix: string, readonly noun: string) {}

  /** The ids of those that are still running. */
  live(): string[] {
    return [...this.#entries].filter(([, entry]) => entry.exitCode === null).map(([id]) => id);
  }

  add(entry: Entry): string {
    const ended = [...this.#entries].filter(([, { exitCode }]) => exitCode !== null);
    for (const [id] of ended.slice(0, -MAX_ENDED)) this.#entries.delete(id);
    const id = this.prefix + String(++this.#count).padStart(4, "0");
    this.#entries.set(id, entry);
    return id;
  }

  get(id: string): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    const live = this.live();
    const next = live.length > 0
      ? `Running now: ${live.join(", ")}.`
      : "None is running, and none survives a pause of the session. Start it again if you need it.";
    throw new ToolError("unknown_process", `unknown ${this.noun} ${JSON.stringify(id)}. ${next}`);
  }
}
