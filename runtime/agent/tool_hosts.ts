import { join } from "node:path";
import { z } from "zod";
import { SandboxError } from "../../sandbox/backend.ts";
import type { CallOptions, HostConnection } from "../../sandbox/connection.ts";
import { roleProgram } from "../../sandbox/roles.ts";
import type { ConfinedProgram, Sandbox } from "../../sandbox/sandbox.ts";
import type { Scope } from "../../tools/context.ts";
import { grantPermissions } from "../../tools/grants.ts";
import { ToolError, toolOutput } from "../../tools/result.ts";
import { type ToolSettings, toolSettings } from "../../tools/settings.ts";
import { grammarFolders } from "../../tools/syntax/assets.ts";
import type { Operation } from "../../tools/tool.ts";
import { type Access, confinementOf, sandboxOf } from "../confine/policy.ts";
import { YujError } from "../errors.ts";
import { makeFolder } from "../session/disk.ts";
import { scratchFolder } from "../session/store.ts";
import type { Agent } from "./agent.ts";

const WORKER = import.meta.resolve("../../tools/worker.ts");
const ROLES = {
  pty: import.meta.resolve("../../tools/commands/pty_role.ts"),
  cell: import.meta.resolve("../../tools/cells/cell_role.ts"),
};

export const USUAL_ACCESS: Access = { workspace: "write" };

const answer = z.union([
  z.object({ refusal: toolOutput.required({ failure: true }) }),
  z.object({ value: z.unknown() }),
]);

export interface OperateOptions extends CallOptions {
  access?: Access;
}

export interface Roots {
  readRoots: string[];
  extraRoots: string[];
}

interface Host {
  connection: HostConnection;
  scope: Scope;
}

/** A session's tool hosts: one for each access, started on first use, and again after it has died. */
export class ToolHosts implements AsyncDisposable {
  readonly #agent: Agent;
  readonly #roots: () => Promise<Roots>;
  readonly #sandbox: Sandbox;
  readonly #hosts = new Map<string, Promise<Host>>();
  #announced = false;

  constructor(agent: Agent, roots: () => Promise<Roots>) {
    this.#agent = agent;
    this.#roots = roots;
    const { settings, env } = agent;
    const modules = [WORKER, ...Object.values(ROLES)];
    this.#sandbox = sandboxOf(settings, env, modules);
  }

  /** Rejects with a `YujError` if the sandbox cannot start. */
  async host(access: Access = USUAL_ACCESS): Promise<Host> {
    const key = this.#keyOf(access);
    const known = this.#hosts.get(key);
    const host = await known?.catch(() => undefined);
    if (host?.connection.alive) return host;
    if (this.#hosts.get(key) === known) {
      this.#hosts.set(key, Promise.resolve(host?.connection.close()).then(() => this.#start(access)));
    }
    return await this.#hosts.get(key)!;
  }

  /** Runs a tool or an operation in its grant's Worker. It throws the `ToolError` that it threw, or a `HostError`. */
  async operate<Input, Output>(
    { name, grant, output }:
      & Pick<Operation<Input, Output>, "name" | "grant" | "output">
      & Partial<Operation<Input, Output>>,
    input: Input,
    options: OperateOptions,
  ): Promise<Output> {
    const { connection } = await this.host(options.access);
    const reply = answer.safeParse(await connection.call(grant, name, input, options)).data;
    if (reply && "refusal" in reply) {
      const { text, status, failure: { code, form, details } } = reply.refusal;
      throw new ToolError(code, text, { status, form, details });
    }
    const parsed = reply && output.safeParse(reply.value);
    if (parsed?.success) return parsed.data;
    throw new ToolError("bad_reply", `the reply of ${name} from the sandbox is malformed. Its effects are unknown.`);
  }

  /** A program that runs as a command would, outside any tool host. The caller starts it, and ends it. */
  async confine(
    argv: string[],
    access: Access = USUAL_ACCESS,
    env: Record<string, string> = {},
  ): Promise<ConfinedProgram> {
    const { scope } = await (this.#hosts.values().next().value ?? this.host());
    const { policy } = await this.#confinement(access);
    return await this.#sandbox.confine({ argv, env: { ...scope.env, ...env }, cwd: this.#agent.workspace }, policy);
  }

  /** The sandbox, once a host has shown which backend works. */
  async sandbox(): Promise<Sandbox> {
    await (this.#hosts.values().next().value ?? this.host());
    return this.#sandbox;
  }

  /** Ends one host or all, with everything that they started. The next call starts another. */
  async release(access?: Access): Promise<void> {
    const hosts = [...this.#hosts].filter(([key]) => !access || key === this.#keyOf(access));
    await Promise.allSettled(hosts.map(async ([key, host]) => {
      try {
        await (await host).connection.close();
      } finally {
        if (this.#hosts.get(key) === host) this.#hosts.delete(key);
      }
    }));
  }

  #keyOf({ workspace, git = false, writable = [] }: Access): string {
    return JSON.stringify([this.#agent.workspace, workspace, git, writable]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  async #confinement(access: Access): Promise<Roots & Awaited<ReturnType<typeof confinementOf>>> {
    const { id, settings, env, workspace } = this.#agent;
    const scratch = Deno.realPathSync(makeFolder(scratchFolder(id, { env })));
    for (const name of ["tmp", "home"]) makeFolder(join(scratch, name));
    const roots = await this.#roots();
    return { ...roots, ...await confinementOf({ settings, env, workspace, scratch, access, ...roots }) };
  }

  async #start(access: Access): Promise<Host> {
    const { settings, workspace, trace, notice } = this.#agent;
    try {
      const { policy, commandEnv, readOnly, hidden, readRoots, extraRoots } = await this.#confinement(access);
      const starting = this.#sandbox.startHost(policy);
      const [{ connection, confinement }, { rgPath }] = await Promise.all([starting, import("@vscode/ripgrep")]);
      const scope: Scope = {
        workspace,
        readRoots,
        extraRoots,
        readOnly,
        hidden,
        env: { ...confinement.env, ...commandEnv },
        ripgrep: rgPath,
        roles: { pty: roleProgram(ROLES.pty, { bare: true }), cell: roleProgram(ROLES.cell, { bare: true }) },
        settings: Object.fromEntries(
          Object.entries(settings).filter(([key]) => key in toolSettings.shape),
        ) as ToolSettings,
      };
      const grants = grantPermissions(scope, grammarFolders());
      connection.setUp({ type: "setup", entry: WORKER, grants, eager: ["run", "read"], scope });
      if (!this.#announced) {
        this.#announced = true;
        const { backend, layers, gaps } = confinement;
        trace.append({ type: "sandbox", backend, layers, gaps });
        for (const why of (await starting).skipped) notice(`Running under ${backend}, in place of ${why}`);
      }
      return { connection, scope };
    } catch (error) {
      throw error instanceof SandboxError ? new YujError(error.message, { cause: error }) : error;
    }
  }
}
