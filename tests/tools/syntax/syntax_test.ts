import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { workspace } from "../../support/workspace.ts";
import { bytesOf, lay } from "../edit/dialects.ts";

const TOOLS = { structural_enabled: true, ast_search_enabled: true, list_definitions: { enabled: true } };
const open = (tools) => workspace({}, { settings: { tools: { ...TOOLS, stale_guard_mode: "off", ...tools } } });
const named = (name) => `((identifier) @match (#eq? @match "${name}"))`;
const factsOf = ({ text }) => JSON.parse(/\{.*/.exec(text)[0]);
const rowsOf = ({ text }) => text.split("\n").slice(1, -1);

/** Each file defines `old`, calls it, and names it in a comment. */
const SOURCES = {
  python: ["a.py", "# old é\ndef old(x):\n    return old(x)\n", "def old(x)"],
  javascript: ["a.js", "// old é\nfunction old(x) {\n  return old(x);\n}\n", "function old(x)"],
  typescript: ["a.ts", "// old é\nfunction old(x: T): T {\n  return old(x);\n}\n", "function old(x: T): T"],
  tsx: ["a.tsx", "// old é\nfunction old() {\n  return <p>{old()}</p>;\n}\n", "function old()"],
  go: ["a.go", "package a // old é\nfunc old(x int) int {\n\treturn old(x)\n}\n", "func old(x int) int"],
  rust: ["a.rs", "// old é\nfn old(x: u8) -> u8 {\n    old(x)\n}\n", "fn old(x: u8) -> u8"],
  java: ["A.java", "class A { // old é\n  int old(int x) {\n    return old(x);\n}}\n", "int old(int x)"],
};

Deno.test("structural search, structural edit and definitions", async (t) => {
  await using repo = await open({ structural_max_matches: 3, structural_matches_per_page: 2 });
  const search = (input) => repo.call("structural_search", { language: "python", path: "a.py", ...input });
  const edit = (input) => repo.call("structural_edit", { language: "python", path: "a.py", ...input });

  for (const [language, [path, source, signature]] of Object.entries(SOURCES)) {
    await t.step(`${language} is outlined, searched and renamed, with its BOM and CRLF kept`, async () => {
      const saved = `\ufeff${source.replaceAll("\n", "\r\n")}`;
      lay(repo, { [path]: saved });
      const outline = rowsOf(await repo.call("list_definitions", { path }));
      assert.equal(outline.at(-1).replace(/\] +/, "] "), `[L   2] ${signature}`);
      const uses = rowsOf(await repo.call("list_definitions", { path: ".", symbol: "old", repo_wide: true }));
      assert.deepEqual(uses.map((row) => row.split(" ", 3).join(" ")), [`${path}:2 def old`, `${path}:3 ref old`]);

      const rewrite = { path, language, query: named("old"), replacement: "${match}_2" };
      const preview = await search(rewrite);
      assert.match(preview.text, /^OK: structural_preview .*\n(\{"path".*\n){2}--- a\/.*\n\+\+\+ .*\n@@/);
      assert.equal(bytesOf(repo, path).toString(), saved);
      const applied = await edit({ ...rewrite, expected_sha256: factsOf(preview).preview_sha256 });
      assert.match(applied.text, /^OK: structural_edit \{/);
      assert.equal(bytesOf(repo, path).toString(), saved.replaceAll("old(", "old_2("));
    });
  }

  await t.step("a match's place is in UTF-8 bytes", async () => {
    lay(repo, { "a.py": "# 😀\né = f(x)\n" });
    const { text } = await search({ query: "(call function: (_) @name) @match" });
    assert.deepEqual(JSON.parse(text.split("\n")[1]), {
      path: "a.py",
      line: 2,
      column: 6,
      start_byte: 12,
      end_byte: 16,
      match_sha256: createHash("sha256").update("f(x)").digest("hex"),
      text_preview: "f(x)",
      captures: { name: "f" },
    });
  });

  await t.step("a folder is paged and capped, and only files that can match are parsed", async () => {
    lay(repo, { "a.py": "x\nx\n", "d/b.py": "x\nx\n", "c.py": "y\n", "e.js": "x\n" });
    const folder = { path: ".", query: named("x") };
    assert.deepEqual(factsOf(await search({ ...folder, page: 2 })), {
      path: ".",
      language: "python",
      total: 4,
      available: 3,
      shown: 1,
      page: 2,
      next_page: 0,
      capped: true,
      files_scanned: 2,
      diagnostics: [],
    });
    assert.equal(factsOf(await search({ ...folder, glob: "b.*" })).total, 2);
    assert.equal((await search({ ...folder, page: 3 })).error, "invalid_page");
  });

  await t.step("a rewrite that differs from its preview, or cannot be made, changes nothing", async () => {
    const source = "f(g(x))\n";
    lay(repo, { "a.py": source, "bad.py": "def x(:\n", "same.py": source });
    const rewrite = { query: named("x"), replacement: "y" };
    const expected_sha256 = factsOf(await search(rewrite)).preview_sha256;
    const cases = [
      [{ replacement: "z" }, "stale_preview"],
      [{ path: "same.py" }, "stale_preview"],
      [{ query: named("none") }, "no_match"],
      [{ query: "(call) @match" }, "overlapping_matches"],
      [{ query: "(call) @other" }, "invalid_query"],
      [{ query: "(no_such_node) @match" }, "invalid_query"],
      [{ replacement: "${other}" }, "missing_capture"],
      [{ replacement: "(" }, "parse_error"],
      [{ path: "bad.py" }, "parse_error"],
      [{ path: "." }, "single_file_required"],
    ];
    for (const [input, kind] of cases) {
      const { text } = await edit({ ...rewrite, expected_sha256, ...input });
      assert.ok(text.startsWith(`ERROR: structural_edit {"error_kind": "${kind}", "path": `), text);
    }
    assert.equal(bytesOf(repo, "a.py").toString(), source);
    lay(repo, { "a.py": `${source}pass\n` });
    assert.equal((await edit({ ...rewrite, expected_sha256 })).error, "stale_preview");
  });

  await t.step("an outline holds imports, constants, classes and functions", async () => {
    lay(repo, {
      "a.pyi": "import os\nN = 1\nclass A(B):\n    @x\n    def f(self,\n      y):\n        local = 1\n",
      "a.txt": "",
    });
    assert.equal(
      (await repo.call("list_definitions", { path: "a.pyi" })).text,
      '<list_definitions status="ok" path="a.pyi" count="4" surface="outline" v="1">\n' +
        "[L   1] import os\n[L   2] N = 1\n[L   3] class A(B)\n[L   5]   def f(self, y)\n</list_definitions>",
    );
    assert.match((await repo.call("list_definitions", { path: "a.txt" })).text, /error_kind="unsupported_language"/);
  });

  await t.step("a lookup across a repository filters by kind and has 25 rows a page", async () => {
    lay(repo, { "a.py": `def f(): pass\n${"f()\n".repeat(30)}`, "b.py": "def ff(): pass\n" });
    const lookUp = (more) => repo.call("list_definitions", { path: ".", symbol: "f", repo_wide: true, ...more });
    assert.deepEqual(rowsOf(await lookUp({ kind: "def" })), ["a.py:1 def f def f()"]);
    assert.match(
      (await lookUp({ kind: "ref", page: 2 })).text,
      /mode="repository" .*total="30" shown="5" page="2" next_page="0" capped="false" v="2"/,
    );
  });
});

Deno.test("a runaway pattern in a query meets the deadline, and the next call works", async () => {
  await using repo = await open({ grep_timeout: 2 });
  lay(repo, { "a.py": `${"a".repeat(60)}b = 1\n` });
  const search = (query) => repo.call("structural_search", { path: "a.py", language: "python", query });
  assert.equal((await search('((identifier) @match (#match? @match "^(a+)+$"))')).status, "timed_out");
  assert.equal(factsOf(await search("(integer) @match")).total, 1);
});

Deno.test("the parser files that are named by version are the pinned ones", () => {
  const read = (path) => Deno.readTextFileSync(new URL(`../../../${path}`, import.meta.url));
  const { imports } = JSON.parse(read("deno.json"));
  for (const name of ["web-tree-sitter", "@vscode/tree-sitter-wasm"]) {
    assert.ok(read("tools/syntax/assets.ts").includes(`"${imports[name]}/`), name);
  }
});
