import { AbstractMessageBuffer, Disposable, RAL } from "vscode-jsonrpc";

const encoder = new TextEncoder(), decoder = new TextDecoder();

class MessageBuffer extends AbstractMessageBuffer {
  protected emptyBuffer = (): Uint8Array => new Uint8Array();
  protected fromString = (text: string): Uint8Array => encoder.encode(text);
  protected override toString = (bytes: Uint8Array): string => decoder.decode(bytes);
  protected asNative = (bytes: Uint8Array, length?: number): Uint8Array => bytes.subarray(0, length);
  protected allocNative = (length: number): Uint8Array => new Uint8Array(length);
}

/** Clearing works alike on a timeout and an interval. */
function disposable(timer: ReturnType<typeof setTimeout>): Disposable {
  return Disposable.create(() => clearTimeout(timer));
}

/** Gives the library its platform. Its own one for Node reads the environment as it loads, which no Worker here may. */
export function installPlatform(): void {
  const name = "application/json";
  RAL.install({
    crypto,
    console: { info() {}, log() {}, warn() {}, error() {} },
    messageBuffer: { create: (encoding) => new MessageBuffer(encoding) },
    applicationJson: {
      encoder: { name, encode: (message) => Promise.resolve(encoder.encode(JSON.stringify(message))) },
      decoder: { name, decode: (bytes) => Promise.try(() => JSON.parse(decoder.decode(bytes))) },
    },
    timer: {
      setTimeout: (callback, ms, ...args) => disposable(setTimeout(callback, ms, ...args)),
      setInterval: (callback, ms, ...args) => disposable(setInterval(callback, ms, ...args)),
      setImmediate: (callback, ...args) => disposable(setTimeout(callback, 0, ...args)),
    },
  });
}
