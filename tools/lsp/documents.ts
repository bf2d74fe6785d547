import { basename, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { MessageConnection } from "vscode-jsonrpc";
import type { WorkerContext } from "../context.ts";
import { hasExtension } from "../files/file_kind.ts";
import { locate } from "../files/paths.ts";
import { listFiles } from "../search/list_files.ts";
import { LANGUAGE_IDS, type ServerSpec } from "./servers.ts";

/** How many documents stay open in one server. */
export const MAX_OPEN_DOCUMENTS = 32;

const CREATED = 1, CHANGED = 2, DELETED = 3;

export function uriOf(real: string): string {
  return pathToFileURL(real).href;
}

function stampOf(real: string): string | undefined {
  try {
    const { size, ctime } = Deno.statSync(real);
    return `${size} ${ctime?.getTime()}`;
  } catch {
    return undefined;
  }
}

/** What one server believes about the files. A change is sent as a close and an open, which every server takes. */
export class Documents {
  readonly #open = new Set<string>();
  #stamps?: Map<string, string | undefined>;
  #version = 0;

  constructor(readonly rpc: MessageConnection, readonly spec: ServerSpec, readonly root: string) {}

  /** Tells the server of every change to its files since the last time, whoever made it. */
  async catchUp(context: WorkerContext): Promise<void> {
    const { extensions, root_markers } = this.spec;
    const accepts = (path: string): boolean => hasExtension(path, extensions) || root_markers.includes(basename(path));
    const { paths } = await listFiles({ root: await locate(this.root, "read", context), accepts }, context);
    const files = [...paths.map((path) => resolve(context.workspace, path)), ...this.#open];
    const now = new Map(files.map((real) => [real, stampOf(real)])), before = this.#stamps ?? now;
    this.#stamps = now;
    const changes = [];
    for (const real of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(real) === now.get(real)) continue;
      await this.close(real);
      changes.push({ uri: uriOf(real), type: !now.get(real) ? DELETED : before.get(real) ? CHANGED : CREATED });
    }
    if (changes.length > 0) await this.rpc.sendNotification("workspace/didChangeWatchedFiles", { changes });
  }

  /** Opens a closed document, and returns a version that no other text has had. */
  async open(real: string, text: string): Promise<number> {
    if (this.#open.size >= MAX_OPEN_DOCUMENTS) await this.close([...this.#open][0]);
    const extension = extname(real).slice(1).toLowerCase(), version = ++this.#version;
    this.#open.add(real);
    this.#stamps?.set(real, stampOf(real));
    const textDocument = { uri: uriOf(real), languageId: LANGUAGE_IDS[extension] ?? extension, version, text };
    await this.rpc.sendNotification("textDocument/didOpen", { textDocument });
    return version;
  }

  async close(real: string): Promise<void> {
    if (!this.#open.delete(real)) return;
    await this.rpc.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(real) } });
  }
}
