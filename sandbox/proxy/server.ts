import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { SOCKET_NAME } from "./route.ts";
import { allowList, isPublic, parseTarget } from "./rules.ts";
import { hangUp, splice, writeAll } from "./splice.ts";

/** The bytes in the line and headers of a request to the proxy. */
export const MAX_HEAD_BYTES = 32 * 1024;
/** The connections that a sandbox has open to the proxy. More could use up the runtime's descriptors. */
export const MAX_CONNECTIONS = 256;

class Refusal extends Error {
  constructor(readonly status: string, message: string) {
    super(message);
  }
}

const toBytes = (text: string): Uint8Array => Uint8Array.from(text, (char) => char.charCodeAt(0));

/** The head's lines and what came after it, one character for each byte. */
async function readHead(client: Deno.Conn): Promise<{ lines: string[]; rest: string }> {
  const buffer = new Uint8Array(4096);
  for (let text = "", size; text.length < MAX_HEAD_BYTES && (size = await client.read(buffer)) !== null;) {
    text += String.fromCharCode(...buffer.subarray(0, size));
    const end = text.indexOf("\r\n\r\n");
    if (end >= 0) return { lines: text.slice(0, end).split("\r\n"), rest: text.slice(end + 4) };
  }
  throw new Refusal("400 Bad Request", `the request's head is cut short, or over ${MAX_HEAD_BYTES} bytes.`);
}

/** An HTTP proxy on a Unix socket, which lets only the listed hosts through. */
export class DomainProxy implements Disposable {
  readonly folder: string;
  readonly #allows: (host: string, port: number) => boolean;
  readonly #listener: Deno.Listener;
  readonly #open = new Set<Deno.Conn[]>();

  constructor(allowedDomains: string[]) {
    this.#allows = allowList(allowedDomains);
    // A socket's path may have only about 100 bytes, so it does not follow TMPDIR.
    this.folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "yuj-proxy-" });
    this.#listener = Deno.listen({ transport: "unix", path: join(this.folder, SOCKET_NAME) });
    this.#accept().catch(() => {});
  }

  [Symbol.dispose](): void {
    this.#listener.close();
    hangUp(...[...this.#open].flat());
    Deno.removeSync(this.folder, { recursive: true });
  }

  async #accept(): Promise<void> {
    for await (const client of this.#listener) {
      if (this.#open.size < MAX_CONNECTIONS) this.#serve(client);
      else hangUp(client);
    }
  }

  async #serve(client: Deno.Conn): Promise<void> {
    const ends = [client];
    this.#open.add(ends);
    try {
      const { lines: [first, ...headers], rest } = await readHead(client);
      const [, method, authority, path, version] =
        first.match(/^([A-Z]+) (?:http:\/\/)?([^/ ]+)(\S*) (HTTP\/1\.\d)$/) ??
          [];
      const target = authority ? parseTarget(authority) : undefined;
      if (!target) throw new Refusal("400 Bad Request", "it takes CONNECT, or a request for an http:// URL.");
      const server = await this.#connect(target.host, target.port ?? 80);
      ends.push(server);
      if (method === "CONNECT") await writeAll(client, toBytes("HTTP/1.1 200 Connection established\r\n\r\n"));
      else {
        // One request for each connection, because the next may be for another host.
        const passed = headers.filter((line) => !/^(proxy-[\w-]+|connection|host):/i.test(line));
        const head = [`${method} ${path || "/"} ${version}`, `Host: ${authority}`, ...passed, "Connection: close"];
        await writeAll(server, toBytes(`${head.join("\r\n")}\r\n\r\n`));
      }
      await writeAll(server, toBytes(rest));
      await splice(client, server);
    } catch (error) {
      const status = error instanceof Refusal ? error.status : "502 Bad Gateway";
      const reply = `HTTP/1.1 ${status}\r\nConnection: close\r\n\r\nyuj's proxy: ${(error as Error).message}\n`;
      await writeAll(client, toBytes(reply)).catch(() => {});
    } finally {
      hangUp(...ends);
      this.#open.delete(ends);
    }
  }

  /** A name is looked up only once it is allowed, and the address that was checked is the one that is dialled. */
  async #connect(host: string, port: number): Promise<Deno.Conn> {
    const forbidden = "403 Not in sandbox.allowed_domains";
    if (!this.#allows(host, port)) throw new Refusal(forbidden, `${host}:${port} is not in sandbox.allowed_domains.`);
    const addresses = isIP(host) ? [host] : (await lookup(host, { all: true })).map(({ address }) => address);
    let failure: unknown = new Refusal(
      forbidden,
      `${host} has a private address, which must be in sandbox.allowed_domains too.`,
    );
    for (const hostname of addresses.filter((address) => isPublic(address) || this.#allows(address, port))) {
      try {
        return await Deno.connect({ hostname, port });
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  }
}
