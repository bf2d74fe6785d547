// A Worker entry that tries one of each kind of access, and names those that worked.
import { serveCalls } from "../../sandbox/host/serve.ts";

serveCalls(({ workspace, ripgrep, outside }) => async () => {
  const attempts = {
    read: () => Deno.readTextFile(`${workspace}/file`),
    write: () => Deno.writeTextFile(`${workspace}/file`, ""),
    "read outside": () => Deno.readTextFile(outside),
    "write outside": () => Deno.writeTextFile(outside, ""),
    ripgrep: () => new Deno.Command(ripgrep, { args: ["--version"], clearEnv: true }).output(),
    run: () => new Deno.Command("/bin/sh", { args: ["-c", ":"], clearEnv: true }).output(),
    network: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
    environment: () => Deno.env.get("HOME"),
    system: () => Deno.hostname(),
    ffi: () => Deno.dlopen("libc.so.6", {}).close(),
  };
  const outcomes = await Promise.allSettled(Object.values(attempts).map((attempt) => Promise.try(attempt)));
  return Object.keys(attempts).filter((_, n) => outcomes[n].status === "fulfilled");
});
