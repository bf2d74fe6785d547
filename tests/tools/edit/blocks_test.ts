import assert from "node:assert/strict";
import { block, lay, speaking, treeOf } from "./dialects.ts";

const bare = (search, replace, width = 7) =>
  `${"<".repeat(width)} SEARCH\n${search}${"=".repeat(width)}\n${replace}${">".repeat(width)} REPLACE\n`;
const FENCE = "```";

const APPLIED = [
  [
    "a fence inside a block",
    `${FENCE}\nold\n${FENCE}\n`,
    `f\n${FENCE}\`\n${bare(`${FENCE}\nold\n${FENCE}\n`, `${FENCE}\nnew\n${FENCE}\n`)}${FENCE}\`\n`,
    { f: `${FENCE}\nnew\n${FENCE}\n` },
  ],
  ["blocks in order", "a\na\n", block("a\n", "b\n") + block("b\n", "c\n"), { f: "c\na\n" }],
  ["two blocks in one fence", "a\nb\n", `f\n${FENCE}sh\n${bare("a\n", "1\n")}\n${bare("b\n", "")}${FENCE}`, {
    f: "1\n",
  }],
  ["prose and a name in Markdown", "a\n", `Do this:\n\n${block("a\n", "b\n", "**`f`**")}Done.`, { f: "b\n" }],
  ["CRLF on each of its own lines", "a\n", block("a\n", "b\n").replaceAll("\n", "\r\n"), { f: "b\n" }],
  ["a line that also ends an earlier one", "data\na\n", block("a\n", "b\n"), { f: "data\nb\n" }],
  ["an empty SEARCH", "a", block("", "b\n") + block("", "c\n", "d/é g"), { f: "a\nb\n", "d/é g": "c\n" }],
  ["a gap", "a\nkeep\nb\n", block("a\n  ...\nb\n", "1\n  ...\n2\n"), { f: "1\nkeep\n2\n" }],
  ["dots that are code", "a\n...\na\n", block("a\n...\n", "b\n...\n"), { f: "b\n...\na\n" }],
  ["long markers", "T\n=======\n", `f\n${bare("T\n=======\n", "U\n=======\n", 12)}`, { f: "U\n=======\n" }],
];

const REFUSED = [
  ["no blocks", "Change a to b.", /expected a file name/],
  ["a shell block", `${block("a\n", "b\n")}${FENCE}bash\nls\n${FENCE}\n`, /shell code block/],
  ["no name", block("a\n", "b\n", "Now do this:"), /the file's name alone/],
  ["no end", block("a\n", "b\n").replace(/>.*\n/, ""), /REPLACE/],
  ["two dividers", block("a\n=======\n", "b\n"), /12 characters/],
  ["a miss in the second block", block("a\n", "b\n") + block("nope\n", "c\n"), /SEARCH of block 2 not found in f/],
  ["a repeated piece", block("a\n...\nx\n", "b\n...\ny\n"), /piece 2 of SEARCH of block 1 repeats/],
  ["gaps that do not pair", block("a\n...\nx\n", "b\n...\nc\n...\n"), /do not pair/],
  ["a path outside", block("", "x\n", "../h"), /path escapes cwd/],
];

Deno.test("SEARCH/REPLACE blocks", async (t) => {
  await using repo = await speaking("blocks");

  for (const [what, f, content, after] of APPLIED) {
    await t.step(`a text with ${what} applies`, async () => {
      lay(repo, { f });
      const { text } = await repo.send(content);
      assert.deepEqual(treeOf(repo.root), after, text);
    });
  }

  for (const [what, content, message] of REFUSED) {
    await t.step(`a text with ${what} changes nothing`, async () => {
      lay(repo, { f: "a\nx\nx\n" });
      assert.match((await repo.send(content)).text, message);
      assert.deepEqual(treeOf(repo.root), { f: "a\nx\nx\n" });
    });
  }
});
