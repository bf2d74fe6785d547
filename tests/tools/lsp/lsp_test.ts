import assert from "node:assert/strict";
import { MAX_FAILURES } from "../../../tools/lsp/pool.ts";
import { testNeeding } from "../../support/needs.ts";
import { workspace } from "../../support/workspace.ts";

const FAULTS = ["late", "unversioned", "dies", "babbles", "floods"];

testNeeding(["python3"], "a faulty language server never passes off old diagnostics, and only warns", async (t) => {
  const source = Deno.readTextFileSync(new URL("./faulty_server.py", import.meta.url));
  const servers = Object.fromEntries(
    FAULTS.map((name) => [name, { command: ["python3", "s.py", name], extensions: [name] }]),
  );
  servers.absent = { command: ["no-such-server"], extensions: ["absent"] };
  await using repo = await workspace({ "s.py": source, "a.txt": "" }, {
    settings: { lsp: { enabled: true, tool_enabled: true, diagnostics_timeout_s: 1.5, servers } },
  });
  const report = async (path, content) => {
    const { status, text } = await repo.call("write", { path, content });
    assert.equal(status, "ok");
    return text.split("\n").slice(1).join("\n");
  };

  for (const name of ["late", "unversioned"]) {
    await t.step(`${name} diagnostics of the old text are dropped`, async () => {
      assert.equal(
        await report(`é #1.${name}`, "ok\nbad é\nmild and bad\n"),
        `<lsp_diagnostics file="é #1.${name}" server="${name}" errors="1" warnings="1">\n` +
          '<diagnostic severity="error" line="2" column="1">bad é</diagnostic>\n</lsp_diagnostics>',
      );
      assert.match(await report(`é #1.${name}`, "silence\n"), /^WARNING: no diagnostics .* did not answer in time$/);
      assert.match(await report(`é #1.${name}`, "bad\n".repeat(60)), /errors="60" warnings="0" omitted="10"/);
      assert.match(await report(`é #1.${name}`, "ok\n"), /errors="0" warnings="0"\/>$/);
    });
  }
  await t.step("a server that fails says why, and is given up", async () => {
    assert.match(await report("a.babbles", ""), /not the language server protocol/);
    assert.match(await report("a.floods", ""), /sent over \d+ bytes/);
    assert.match(await report("a.absent", ""), /status 127: .*no-such-server: not found/);
    for (let i = 0; i < MAX_FAILURES; i++) assert.match(await report("a.dies", `${i}`), /status 1: out of luck/);
    assert.match(await report("a.dies", ""), /failed 3 times and is off/);
  });
  await t.step("the lsp tool tells these cases apart", async () => {
    const cases = [
      [{ path: "a.txt" }, /^LSP definition a.txt status=unmatched/],
      [{ path: "a.dies" }, /^LSP definition a.dies status=unavailable/],
      [{ path: "é #1.late" }, /status=unavailable\n.*no such method/],
      [{ path: "é #1.late", line: 7 }, /^ERROR: .* has no line 7/],
      [{ path: "gone.late" }, /^ERROR: file not found/],
      [{ path: "../a.late" }, /^ERROR: path escapes cwd/],
    ];
    for (const [input, text] of cases) {
      assert.match((await repo.call("lsp", { kind: "definition", ...input })).text, text);
    }
  });
});
