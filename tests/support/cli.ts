import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../../", import.meta.url));

/** Starts the real command line. Its output is piped, and `env` is its whole environment. */
export function spawnYuj(args, options = {}) {
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", `${PROJECT}mod.ts`, ...args],
    clearEnv: true,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
  }).spawn();
}

/** Runs it to its end. `input` is text for its standard input. */
export async function runYuj(args, { input, ...options } = {}) {
  const child = spawnYuj(args, { ...input !== undefined && { stdin: "piped" }, ...options });
  if (input !== undefined) await new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout, stderr } = await child.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}
