import { findProgram } from "../../sandbox/paths.ts";

/** Many machines have bubblewrap and do not let it make namespaces. */
const TRIAL = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":"];

export const hasProgram = (name) =>
  findProgram(name, Deno.env.get("PATH") ?? "") !== undefined &&
  (name !== "bwrap" || new Deno.Command(name, { args: TRIAL }).outputSync().success);

/**
 * A test that needs something real. Each need is a program's name, or `{ what, present }`.
 * When one is missing, the test fails under `CI=true`, and elsewhere skips and says why.
 */
export function testNeeding(needs, name, fn) {
  const missing = needs.filter((need) => typeof need === "string" ? !hasProgram(need) : !need.present)
    .map((need) => need.what ?? need).join(", ");
  if (!missing) return Deno.test(name, fn);
  Deno.test({
    name: `${name} (needs ${missing})`,
    ignore: Deno.env.get("CI") !== "true",
    fn() {
      throw new Error(`This test needs ${missing}.`);
    },
  });
}
