import { basename } from "node:path";
import { CancellationTokenSource, ResponseError } from "vscode-jsonrpc";
import type { InitializeParams, RegistrationParams } from "vscode-languageserver-protocol";
import { z } from "zod";
import type { WorkerContext } from "../context.ts";
import { ToolError } from "../result.ts";
import { connect, type Connection } from "./connection.ts";
import { Documents, uriOf } from "./documents.ts";
import * as replies from "./replies.ts";
import type { ServerSpec } from "./servers.ts";

/** `ContentModified` and `ServerCancelled`: the server asks for the request again. */
const ASK_AGAIN = [-32801, -32802];
const RETRY_MS = 50;

/** A server that publishes may do so in parts, so its last word is the one that this much silence follows. */
const QUIET_MS = 200;

const TSSERVER_REQUEST = "typescript.tsserverRequest";

export interface Document {
  real: string;
  text: string;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** One running language server, for one root. */
export class LanguageServer {
  readonly #connection: Connection;
  readonly #documents: Documents;
  readonly #ready: Promise<void>;
  /** Fails when the server is lost. */
  readonly #failure: Promise<never>;
  #queue: Promise<unknown> = Promise.resolve();
  #asks?: "pull" | "tsserver";
  #onPublished?: (params: z.infer<typeof replies.published>) => void;
  /** Whether it has been given a first job, which also has to wait for it to load the project. */
  used = false;
  lost = false;

  constructor(readonly spec: ServerSpec, readonly root: string, env: Record<string, string>) {
    this.#connection = connect(spec.command, root, env);
    const { rpc, lost } = this.#connection;
    this.#documents = new Documents(rpc, spec, root);
    this.#failure = lost.then((reason) => {
      this.lost = true;
      throw this.#unavailable(reason);
    });
    const folders = [{ uri: uriOf(root), name: basename(root) }];
    rpc.onRequest("workspace/workspaceFolders", () => folders);
    rpc.onRequest("workspace/configuration", ({ items }: { items: unknown[] }) => items.map(() => null));
    rpc.onRequest("client/registerCapability", ({ registrations }: RegistrationParams) => {
      if (registrations.some(({ method }) => method === "textDocument/diagnostic")) this.#asks ??= "pull";
      return null;
    });
    rpc.onRequest("workspace/applyEdit", () => ({ applied: false }));
    for (const method of ["client/unregisterCapability", "window/showMessageRequest", "workspace/diagnostic/refresh"]) {
      rpc.onRequest(method, () => null);
    }
    rpc.onNotification("textDocument/publishDiagnostics", (params: unknown) => {
      const { data } = replies.published.safeParse(params);
      if (data) this.#onPublished?.(data);
    });
    rpc.listen();
    this.#ready = this.#initialize(folders);
    this.#ready.catch((error) => this.stop(`did not start: ${error.message}`));
    this.#failure.catch(() => {});
  }

  stop(reason: string): void {
    this.#connection.stop(reason);
  }

  /** The diagnostics of exactly this text. */
  diagnostics(document: Document, context: WorkerContext, signal: AbortSignal): Promise<replies.Diagnostic[]> {
    return this.#withDocument(document, context, signal, async (version) => {
      let last: { at: number; found: replies.Diagnostic[] } | undefined;
      this.#onPublished = ({ uri, version: of, diagnostics: found }) => {
        if (replies.pathOf(uri) === document.real && (of ?? version) === version) last = { at: Date.now(), found };
      };
      // A server may register for pull diagnostics at any time.
      while (!this.#asks) {
        if (last && Date.now() - last.at >= QUIET_MS) return last.found;
        if (signal.aborted || this.lost) return [];
        await pause(RETRY_MS / 2);
      }
      const uri = uriOf(document.real);
      if (this.#asks === "pull") {
        const report = await this.#request("textDocument/diagnostic", { textDocument: { uri } }, signal);
        return z.object({ items: replies.diagnostics }).parse(report).items;
      }
      // This server publishes with no version, and syntax long before types, so nothing says when it has finished.
      const parts = await Promise.all(
        ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map((name) =>
          this.#request(
            "workspace/executeCommand",
            { command: TSSERVER_REQUEST, arguments: [name, { file: uri }] },
            signal,
          )
        ),
      );
      return parts.flatMap((part) => replies.tsserverDiagnostics.parse(part));
    });
  }

  /** Sends a request about the document. */
  ask(
    method: string,
    params: object,
    document: Document,
    context: WorkerContext,
    signal: AbortSignal,
  ): Promise<unknown> {
    const textDocument = { uri: uriOf(document.real) };
    return this.#withDocument(
      document,
      context,
      signal,
      () => this.#request(method, { textDocument, ...params }, signal),
    );
  }

  /** Jobs go one at a time, so that none sees another's document closed. A job that is late gives up its place. */
  #withDocument<T>(
    { real, text }: Document,
    context: WorkerContext,
    signal: AbortSignal,
    job: (version: number) => Promise<T>,
  ): Promise<T> {
    const work = this.#queue.then(async () => {
      await this.#ready;
      signal.throwIfAborted();
      await this.#documents.catchUp(real, context);
      await this.#documents.close(real);
      // The reply, always an error, follows whatever the server had to publish about the old text.
      if (!this.#asks) await this.#connection.rpc.sendRequest("yuj/barrier", {}).catch(() => {});
      signal.throwIfAborted();
      return await job(await this.#documents.open(real, text));
    });
    const late = new Promise<never>((_, reject) => {
      const giveUp = (): void => reject(this.#unavailable("did not answer in time"));
      if (signal.aborted) giveUp();
      signal.addEventListener("abort", giveUp);
    });
    const result = Promise.race([this.#failure, late, work]).catch((error) => {
      if (error instanceof ToolError) throw error;
      if (this.lost) return this.#failure;
      throw this.#unavailable(error instanceof z.ZodError ? "sent a malformed reply" : `failed: ${error.message}`);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #request(method: string, params: object, signal: AbortSignal): Promise<unknown> {
    const cancel = new CancellationTokenSource();
    signal.addEventListener("abort", () => this.lost || cancel.cancel());
    while (true) {
      try {
        return await this.#connection.rpc.sendRequest(method, params, cancel.token);
      } catch (error) {
        if (signal.aborted || !(error instanceof ResponseError && ASK_AGAIN.includes(error.code))) throw error;
        await pause(RETRY_MS);
      }
    }
  }

  async #initialize(workspaceFolders: { uri: string; name: string }[]): Promise<void> {
    const { rpc } = this.#connection;
    const params: InitializeParams = {
      processId: null,
      clientInfo: { name: "yuj" },
      rootUri: uriOf(this.root),
      workspaceFolders,
      initializationOptions: this.spec.initialization,
      capabilities: {
        workspace: {
          workspaceFolders: true,
          configuration: true,
          didChangeWatchedFiles: { dynamicRegistration: true },
        },
        textDocument: {
          publishDiagnostics: { versionSupport: true },
          diagnostic: { dynamicRegistration: true },
          hover: { contentFormat: ["plaintext", "markdown"] },
          documentSymbol: { hierarchicalDocumentSymbolSupport: true },
        },
      },
    };
    const offered = replies.capabilities.parse(await rpc.sendRequest("initialize", params));
    if (offered.diagnosticProvider) this.#asks = "pull";
    else if (offered.executeCommandProvider?.commands.includes(TSSERVER_REQUEST)) this.#asks = "tsserver";
    await rpc.sendNotification("initialized", {});
  }

  #unavailable(reason: string): ToolError {
    return new ToolError("lsp_unavailable", `the language server ${this.spec.name} ${reason}`);
  }
}
