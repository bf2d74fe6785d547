import { openLibc, PR, SYS } from "../linux/libc.ts";
import { hangUp, splice } from "./splice.ts";

/** The relay's role: it joins a port of the sandbox's own loopback to the proxy's socket. It decides nothing. */
export async function main([port, path]: string[]): Promise<void> {
  // It runs without the seccomp filter, so commands must not be able to trace it.
  openLibc().must("hiding the relay", SYS.prctl, PR.SET_DUMPABLE, 0);
  const listener = Deno.listen({ hostname: "127.0.0.1", port: Number(port) });
  console.log("ready");
  for await (const client of listener) {
    Deno.connect({ transport: "unix", path }).then((proxy) => splice(client, proxy), () => hangUp(client));
  }
}
