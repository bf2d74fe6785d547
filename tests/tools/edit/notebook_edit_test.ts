import assert from "node:assert/strict";
import { bytesOf, lay, speaking } from "./dialects.ts";

const cell = (id, source, cell_type = "code") => ({ cell_type, id, metadata: { scale: "ONE" }, source });
const notebook = (cells, indent = 1) =>
  JSON.stringify({ cells, metadata: { title: "é 日本" }, nbformat: 4, nbformat_minor: 5 }, null, indent)
    .replaceAll('"ONE"', "1.0") + "\n";
const withSource = (source, indent) => notebook([cell("m", ["# é"], "markdown"), cell("c1", source)], indent);
const OLD = ["a=1\n", "b=2"];
const EDIT = { cell_id: "c1", old_source: "a=1\nb=2", new_source: "a=1\nb=3" };

const AS_SAVED = {
  "a one-space indent": (source) => withSource(source),
  "tabs": (source) => withSource(source, "\t"),
  "one line": (source) => withSource(source, 0).trim(),
  "a BOM, CRLF and blank lines": (source) => `\ufeff\n${withSource(source, 2)}\n`.replaceAll("\n", "\r\n"),
  "Python's NaN": (source) => withSource(source).replace("1.0", "[NaN, -Infinity]"),
};

const REFUSED = [
  ["broken JSON", withSource(OLD).replace('"nbformat"', "<<<<<<< HEAD").replace(" <", "<"), EDIT, /line \d+.*conflict/],
  ["an empty file", "", EDIT, /not valid JSON at line 1/],
  ["deep nesting", "[".repeat(100_000), EDIT, /nests more than/],
  ["an old format", '{"nbformat": 3, "worksheets": []}', EDIT, /"nbformat": 4/],
  ["two selectors", withSource(OLD), { ...EDIT, cell_index: 1 }, /exactly one/],
  ["no selector", withSource(OLD), { ...EDIT, cell_id: undefined }, /exactly one/],
  ["an unknown id", withSource(OLD), { ...EDIT, cell_id: "x" }, /ids are m, c1/],
  ["a negative index", withSource(OLD), { ...EDIT, cell_id: undefined, cell_index: -1 }, /It has 2/],
  ["a repeated id", notebook([cell("c1", OLD), cell("c1", [])]), EDIT, /several cells/],
  ["a repeated key", withSource(OLD).replace('"id": "c1"', '"source": "", "id": "c1"'), EDIT, /twice/],
  ["a raw cell", notebook([cell("c1", OLD, "raw")]), EDIT, /neither code nor Markdown/],
  ["a part of the source", withSource(OLD), { ...EDIT, old_source: "b=2" }, /which is "a=1\\nb=2"/],
];

Deno.test("notebook_edit", async (t) => {
  await using repo = await speaking("exact", { notebook_edit_enabled: true });
  const edit = async (content, input) => {
    lay(repo, { "n.ipynb": content });
    const { text } = await repo.call("notebook_edit", JSON.parse(JSON.stringify({ path: "n.ipynb", ...input })));
    return { text, after: bytesOf(repo, "n.ipynb").toString() };
  };

  for (const [how, save] of Object.entries(AS_SAVED)) {
    await t.step(`only the source changes in a notebook with ${how}`, async () => {
      const changes = [[OLD, ["a=1\n", "b=3"]], [[], OLD], [OLD, []], [["x"], ['"é"\n', "\\\n"]], ["x", "y\nz"]];
      for (const [old, fresh] of changes) {
        const [old_source, new_source] = [old, fresh].map((source) => [source].flat().join(""));
        assert.deepEqual(await edit(save(old), { cell_id: "c1", old_source, new_source }), {
          text: "OK: updated code cell id='c1' in n.ipynb",
          after: save(fresh),
        });
      }
    });
  }

  await t.step("a cell without an id is named by its index, and a kept line keeps its escapes", async () => {
    const save = (last) => notebook([cell(undefined, ["ü\n", last], "markdown")]).replace("ü", "\\u00fc");
    assert.deepEqual(await edit(save("a"), { cell_index: 0, old_source: "ü\na", new_source: "ü\nb" }), {
      text: "OK: updated markdown cell index=0 in n.ipynb",
      after: save("b"),
    });
  });

  for (const [what, content, input, message] of REFUSED) {
    await t.step(`${what} leaves the file untouched`, async () => {
      const { text, after } = await edit(content, input);
      assert.match(text, /^ERROR: cannot edit notebook n\.ipynb: /);
      assert.match(text, message);
      assert.equal(after, content);
    });
  }
});
