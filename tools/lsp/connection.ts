import {
  createMessageConnection,
  Disposable,
  type MessageConnection,
  NullLogger,
  ReadableStreamMessageReader,
  WriteableStreamMessageWriter,
} from "vscode-jsonrpc";
import { Process } from "../commands/process.ts";
import { installPlatform } from "./rpc_platform.ts";

/** The most bytes in one message from a language server. One that sends more is stopped. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

/** `Process` hands over standard error as bytes and keeps standard output as text, so the two change places. */
const SWAP_STREAMS = 'exec 3>&1 1>&2 2>&3 3>&-; exec -- "$@"';

export interface Connection {
  rpc: MessageConnection;
  /** Settles, with the reason in words, when the server is of no more use. Its processes are then stopped. */
  lost: Promise<string>;
  stop(reason: string): void;
}

/** Starts a program that speaks JSON-RPC on its standard streams. The caller adds handlers, then listens. */
export function connect(command: string[], cwd: string, env: Record<string, string>): Connection {
  installPlatform();
  const argv = ["bash", "-c", SWAP_STREAMS, "bash", ...command];
  const process = new Process({ argv, cwd, env, input: true, channel: true });
  const { promise: lost, resolve: stop } = Promise.withResolvers<string>();
  const silent = (): Disposable => Disposable.create(() => {});
  const events = { onClose: silent, onError: silent, onEnd: silent };
  let unread = 0;
  const pump = async (onData: (data: Uint8Array) => void): Promise<void> => {
    for await (const chunk of process.channel) {
      if ((unread += chunk.length) > MAX_MESSAGE_BYTES) return stop(`sent over ${MAX_MESSAGE_BYTES} bytes at once`);
      onData(chunk);
    }
  };
  const reader = new ReadableStreamMessageReader({ ...events, onData: (listener) => (pump(listener), silent()) });
  reader.partialMessageTimeout = 0;
  const writer = new WriteableStreamMessageWriter({
    ...events,
    write: (data: Uint8Array | string) =>
      process.write(typeof data === "string" ? data : new TextDecoder().decode(data)),
    end: () => process.closeInput(),
  });
  const rpc = createMessageConnection(reader, writer, NullLogger, {
    messageStrategy: { handleMessage: (message, next) => (unread = 0, next(message)) },
  });
  rpc.onError(() => stop("sent something that is not the language server protocol"));
  process.ended.then((code) => {
    const said = process.output.take().text.trim().split("\n").at(-1)!.slice(0, 300);
    stop(`ended with status ${code}${said && `: ${said}`}`);
  });
  lost.then(() => {
    rpc.dispose();
    process.signal("SIGKILL");
  });
  return { rpc, lost, stop };
}
