import { basename, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { MessageConnection } from "vscode-jsonrpc";
import type { WorkerContext } from "../context.ts";
import { hasExtension } from "../files/file_kind.ts";
import { ToolError } from "../result.ts";
import { listFiles } from "../search/list_files.ts";
import { searchRoot } from "../search/ripgrep.ts";
import { LANGUAGE_IDS, type ServerSpec } from "./servers.ts";

/** How many documents stay open in one language server. */
export const MAX_OPEN_DOCUMENTS = 32;

/** The most bytes in a file that is sent to a language server. */
export const MAX_DOCUMENT_BYTES = 4 * 1024 * 1024;

const CREATED = 1, CHANGED = 2, DELETED = 3;

export function uriOf(real: string): string {
  return pathToFileURL(real).href;
}

/** A BOM is dropped, as an editor would. */
export function readDocument(real: string, given: string = real): string {
  const { isFile, size } = Deno.statSync(real);
  if (!isFile) throw new ToolError("not_a_file", `${given} is not a file. Name one source file.`);
  if (size > MAX_DOCUMENT_BYTES) {
    throw new ToolError("too_large", `a language server gets no file of over ${MAX_DOCUMENT_BYTES} bytes.`);
  }
  return new TextDecoder().decode(Deno.readFileSync(real));
}

function stampOf(real: string): string | undefined {
  try {
    const { size, mtime, ctime } = Deno.statSync(real);
    return `${size} ${mtime?.getTime()} ${ctime?.getTime()}`;
  } catch {
    return undefined;
  }
}

/** What one server believes about the files. A change is sent as a close and an open, which every server takes. */
export class Documents {
  readonly #open = new Set<string>();
  #stamps?: Map<string, string | undefined>;
  #version = 0;
  /** Whether the server wants to hear of opens and closes. If not, it reads the disk. */
  announces = true;

  constructor(readonly rpc: MessageConnection, readonly spec: ServerSpec, readonly root: string) {}

  /** Tells the server of every change to its files since the last time, whoever made it. The caller opens `current`. */
  async catchUp(current: string, context: WorkerContext): Promise<void> {
    const { extensions, root_markers } = this.spec;
    const accepts = (path: string): boolean => hasExtension(path, extensions) || root_markers.includes(basename(path));
    const { paths } = await listFiles({ root: await searchRoot(this.root, context), accepts }, context);
    const files = [...paths.map((path) => resolve(context.workspace, path)), ...this.#open];
    const now = new Map(files.map((real) => [real, stampOf(real)])), before = this.#stamps ?? now;
    this.#stamps = now;
    const changes = [], written: string[] = [];
    for (const real of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(real) === now.get(real)) continue;
      await this.close(real);
      if (now.get(real) && real !== current && hasExtension(real, extensions)) written.push(real);
      changes.push({ uri: uriOf(real), type: !now.get(real) ? DELETED : before.get(real) ? CHANGED : CREATED });
    }
    if (changes.length > 0) await this.rpc.sendNotification("workspace/didChangeWatchedFiles", { changes });
    // A server that watches the disk itself, as tsserver does, hears late. An open document it believes at once.
    for (const real of written.slice(0, MAX_OPEN_DOCUMENTS - 1)) {
      try {
        await this.open(real, readDocument(real));
      } catch { /* It has gone, is too large, or has become a pipe. */ }
    }
  }

  /** Opens a closed document, and returns a version that no other text has had. */
  async open(real: string, text: string): Promise<number> {
    if (this.#open.size >= MAX_OPEN_DOCUMENTS) await this.close([...this.#open][0]);
    const extension = extname(real).slice(1).toLowerCase(), version = ++this.#version;
    this.#open.add(real);
    this.#stamps?.set(real, stampOf(real));
    const textDocument = { uri: uriOf(real), languageId: LANGUAGE_IDS[extension] ?? extension, version, text };
    if (this.announces) await this.rpc.sendNotification("textDocument/didOpen", { textDocument });
    return version;
  }

  async close(real: string): Promise<void> {
    if (!this.#open.delete(real) || !this.announces) return;
    await this.rpc.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(real) } });
  }
}
