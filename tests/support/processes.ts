import assert from "node:assert/strict";
import { landlockAbi } from "../../sandbox/linux/landlock.ts";

/** The two Linux backends, each with what `testNeeding` must find for it. */
export const BACKENDS = [
  { backend: "bwrap", needs: ["bwrap"] },
  { backend: "landlock", needs: [{ what: "Landlock", present: landlockAbi() > 0 }] },
];

/** With these in `sandbox.writable_paths`, there are terminals under Landlock alone too. */
export const PTYS = ["/dev/ptmx", "/dev/pts"];

/** A number of seconds for `sleep` that no other process has among its arguments. */
export const uniqueSeconds = () => `300.${crypto.getRandomValues(new Uint32Array(1))[0]}`;

/** A small Linux image has no `ps`. */
async function commandLines() {
  if (Deno.build.os !== "linux") {
    const { stdout } = await new Deno.Command("ps", { args: ["-A", "-ww", "-o", "args="] }).output();
    return new TextDecoder().decode(stdout).split("\n");
  }
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d/.test(name)).flatMap(({ name }) => {
    try {
      return Deno.readTextFileSync(`/proc/${name}/cmdline`).replaceAll("\0", " ");
    } catch {
      return [];
    }
  });
}

/** How many `sleep` processes with that argument there are, as seen from outside any sandbox. */
export async function sleepers(seconds) {
  return (await commandLines()).filter((line) => line.trim() === `sleep ${seconds}`).length;
}

/** Waits until there are exactly `count` of them, and fails if that does not happen. */
export async function expectSleepers(seconds, count) {
  const deadline = Date.now() + 20_000;
  while (await sleepers(seconds) !== count && Date.now() < deadline) await new Promise((r) => setTimeout(r, 25));
  assert.equal(await sleepers(seconds), count);
}
