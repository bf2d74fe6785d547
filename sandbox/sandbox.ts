import { type Backend, type BackendName, type Confinement, SandboxError } from "./backend.ts";
import { bwrap } from "./backends/bwrap.ts";
import { landlock } from "./backends/landlock.ts";
import { none } from "./backends/none.ts";
import { HostConnection, HostError } from "./connection.ts";
import { LAUNCHER } from "./linux/launch.ts";
import type { Policy } from "./policy.ts";
import { roleProgram, warmCache } from "./roles.ts";

const BACKENDS: Record<BackendName, Backend> = { bwrap, landlock, none };
const HOST = import.meta.resolve("./host/main.ts");

export interface SandboxOptions {
  backend: BackendName | "auto";
  /** The operator's `PATH`, where a backend finds its program. */
  searchPath: string;
  /** The URLs of the modules that will run inside. */
  modules: string[];
}

export interface StartedHost {
  connection: HostConnection;
  confinement: Confinement;
  /** Why each backend that `auto` prefers was passed over. */
  skipped: string[];
}

/** Starts tool hosts. The first start is the probe: the backend that works then is kept for the later ones. */
export class Sandbox {
  #candidates: BackendName[];

  constructor(readonly options: SandboxOptions) {
    this.#candidates = options.backend === "auto" ? ["bwrap", "landlock"] : [options.backend];
  }

  async startHost(policy: Policy): Promise<StartedHost> {
    await warmCache([HOST, LAUNCHER, ...this.options.modules]);
    const skipped: string[] = [];
    for (const name of this.#candidates) {
      const backend = BACKENDS[name];
      try {
        const { program, ...confinement } = backend.confine(roleProgram(HOST), policy, this.options.searchPath);
        const connection = new HostConnection(program);
        await connection.ready;
        this.#candidates = [name];
        return { connection, confinement, skipped };
      } catch (error) {
        if (error instanceof SandboxError) skipped.push(`${name}: ${error.message}`);
        else if (!(error instanceof HostError)) throw error;
        else {skipped.push(
            `${name}: it said "${error.message.split("\n")[0]}". ${backend.explain?.(error.message) ?? ""}`,
          );}
      }
    }
    throw new SandboxError(["Cannot start the sandbox, so nothing runs.", ...skipped].join("\n"));
  }
}
