import assert from "node:assert/strict";
import { hasProgram, testNeeding } from "../support/needs.ts";
import { bytesOf, lay, speaking, treeOf } from "../tools/edit/dialects.ts";
import { fetchRelease, run } from "./published.ts";

const RELEASES = [
  ["npm", "express@4.17.1", "express@5.1.0"],
  // Its files have CRLF endings.
  ["npm", "tslib@1.9.3", "tslib@2.8.1"],
  ["pip", "rich==12.0.0", "rich==13.9.4"],
  ["go", "github.com/spf13/cobra@v1.1.3", "github.com/spf13/cobra@v1.8.1"],
];

for (const [client, earlier, later] of RELEASES) {
  testNeeding([client, "git"], `udiff turns ${earlier} into ${later}, byte for byte`, async () => {
    await using repo = await speaking("udiff");
    const git = (...args) => run(repo.root, "git", "-c", "core.autocrlf=false", ...args);
    const unpack = (release) => {
      lay(repo, {});
      fetchRelease(client, release, repo.root);
      for (const [path, content] of Object.entries(treeOf(repo.root))) {
        if (/[\0\ufffd]/.test(content)) Deno.removeSync(`${repo.root}/${path}`);
      }
      git("add", "--all", "--force");
      return git("write-tree").trim();
    };
    git("init", "--quiet");
    const to = unpack(later);
    const expected = treeOf(repo.root, "base64");
    const from = unpack(earlier);
    assert.notDeepEqual(treeOf(repo.root, "base64"), expected);

    const { text } = await repo.send(git("diff", "--no-renames", "--no-color", "--no-ext-diff", from, to));
    assert.match(text, /^OK: applied unified diff/);
    assert.deepEqual(treeOf(repo.root, "base64"), expected);
  });
}

const WRITE_NOTEBOOK = `
import json, sys, nbformat
from nbformat import v4
sources = json.loads(sys.argv[2])
outputs = [v4.new_output("execute_result", {"application/json": {"x": 1.0, "y": float("nan")}}, execution_count=1)]
nbformat.write(v4.new_notebook(cells=[
    v4.new_markdown_cell(sources[0], id="c0", attachments={"a.png": {"image/png": "AAAA"}}),
    v4.new_code_cell(sources[1], id="c1", outputs=outputs, execution_count=1),
    v4.new_code_cell(sources[2], id="c2"),
]), sys.argv[1])
`;
const VALIDATE = "import sys, nbformat; nbformat.validate(nbformat.read(sys.argv[1], as_version=4))";
const nbformat = {
  what: "python3 with nbformat",
  present: hasProgram("python3") &&
    new Deno.Command("python3", { args: ["-c", "import nbformat"] }).outputSync().success,
};

testNeeding([nbformat], "an edited notebook validates, and has the bytes that nbformat would write", async () => {
  await using repo = await speaking("exact", { notebook_edit_enabled: true });
  const before = ["# Café 😀", "a=1\nb=2", ""];
  const after = ['# 日本\n\n"quoted" \\ \t\n', "", "import os\nos.sep"];
  run(repo.root, "python3", "-c", WRITE_NOTEBOOK, "n.ipynb", JSON.stringify(before));
  run(repo.root, "python3", "-c", WRITE_NOTEBOOK, "expected.ipynb", JSON.stringify(after));
  for (const [cell_index, old_source] of before.entries()) {
    const input = { path: "n.ipynb", cell_index, old_source, new_source: after[cell_index] };
    assert.match((await repo.call("notebook_edit", input)).text, /^OK: updated/);
  }
  run(repo.root, "python3", "-c", VALIDATE, "n.ipynb");
  assert.equal(bytesOf(repo, "n.ipynb").toString(), bytesOf(repo, "expected.ipynb").toString());
});

/** A release, one of its files, and a function that this file defines and calls. */
const SOURCES = {
  python: ["pip", "requests==2.32.3", "requests/sessions.py", "merge_setting"],
  javascript: ["npm", "express@5.1.0", "lib/response.js", "sendfile"],
  typescript: ["npm", "rxjs@7.8.1", "src/internal/Observable.ts", "getPromiseCtor"],
  tsx: ["npm", "@tanstack/react-router@1.58.3", "src/CatchBoundary.tsx", "ErrorComponent"],
  go: ["go", "github.com/spf13/cobra@v1.8.1", "command.go", "stripFlags"],
  rust: ["cargo", "semver@=1.0.23", "src/parse.rs", "numeric_identifier"],
  java: ["mvn", "junit:junit:4.13.2", "org/junit/Assert.java", "failNotEquals"],
};

for (const [language, [client, release, path, symbol]] of Object.entries(SOURCES)) {
  testNeeding([client], `the ${language} source of ${release} is outlined, searched and rewritten`, async () => {
    const tools = { structural_enabled: true, ast_search_enabled: true, list_definitions: { enabled: true } };
    await using repo = await speaking("exact", tools);
    fetchRelease(client, release, repo.root);
    const source = bytesOf(repo, path).toString();
    const factsOf = ({ text }) => JSON.parse(/\{.*/.exec(text)[0]);

    const { text: outline } = await repo.call("list_definitions", { path });
    const [, line] = new RegExp(`^\\[L *(\\d+)\\] .*\\b${symbol}\\(`, "m").exec(outline) ?? assert.fail(outline);
    assert.ok(source.split("\n")[line - 1].includes(`${symbol}(`));
    const { text: found } = await repo.call("list_definitions", { path: ".", symbol, kind: "def", repo_wide: true });
    assert.ok(found.includes(`\n${path}:${line} def ${symbol} `), found);

    const query = `((identifier) @match (#eq? @match "${symbol}"))`;
    assert.ok(factsOf(await repo.call("structural_search", { path: ".", language, query })).total >= 2);
    const rewrite = { path, language, query, replacement: "${match}Renamed" };
    const { preview_sha256, matches } = factsOf(await repo.call("structural_search", rewrite));
    await repo.call("structural_edit", { ...rewrite, expected_sha256: preview_sha256 });
    const pieces = bytesOf(repo, path).toString().split(`${symbol}Renamed`);
    assert.equal(pieces.length - 1, matches);
    assert.equal(pieces.join(symbol), source);
  });
}
