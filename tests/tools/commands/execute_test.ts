import assert from "node:assert/strict";
import { execute } from "../../../tools/commands/execute.ts";
import { scratch } from "../../support/sandbox_home.ts";

function run(input, root, signal = new AbortController().signal) {
  return execute.run(input, { workspace: root, env: { PATH: "/usr/bin:/bin" }, signal });
}

Deno.test("a program gets its arguments as text, its folder and its input", async () => {
  using place = scratch({ "sub/f": "" });
  const cases = [
    [{ argv: ["printf", "%s|", "$(id)", "a b", ""] }, "$(id)|a b||", 0],
    [{ argv: ["ls"], cwd: "sub" }, "f\n", 0],
    [{ argv: ["wc", "-c"], stdin: "x".repeat(500_000) }, "500000\n", 0],
    [{ argv: ["false"], stdin: "x".repeat(500_000) }, "", 1],
    [{ argv: ["absent"] }, "bash: line 1: exec: absent: not found\n", 127],
  ];
  for (const [input, text, exit_code] of cases) {
    assert.deepEqual(await run(input, place.root), { text, exit_code, timed_out: false, dropped: 0 });
  }
  await assert.rejects(run({ argv: ["ls"], cwd: "gone" }, place.root), { code: "spawn_failed" });
});

Deno.test("only a deadline counts as a timeout", async () => {
  using place = scratch();
  for (const reason of ["timeout", "interrupted"]) {
    const { exit_code, timed_out } = await run({ argv: ["sleep", "300"] }, place.root, AbortSignal.abort(reason));
    assert.deepEqual([exit_code, timed_out], [null, reason === "timeout"]);
  }
});
