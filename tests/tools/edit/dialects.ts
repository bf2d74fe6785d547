import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { workspace } from "../../support/workspace.ts";

export const v4a = (body, path = "f") => `*** Begin Patch\n*** Update File: ${path}\n${body}*** End Patch\n`;
export const unified = (body, path = "f") => `--- a/${path}\n+++ b/${path}\n${body}`;
export const block = (search, replace, path = "f") =>
  `${path}\n\`\`\`\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n\`\`\`\n`;

const signed = (sign, lines) => lines.map((line) => `${sign}${line}\n`).join("");
const hunk = ({ above = [], old, fresh, below = [] }) =>
  `@@\n${signed(" ", above)}${signed("-", old)}${signed("+", fresh)}${signed(" ", below)}`;
const sides = ({ above = [], old, fresh, below = [] }) => [old, fresh].map((lines) => [...above, ...lines, ...below]);

/** For each dialect: the settings that offer it, its tool, and how a model words a change to some lines of `f` in it. */
export const DIALECTS = {
  exact: {
    settings: { tools: { edit_format: "exact" } },
    tool: "edit",
    input(change) {
      const [old_str, new_str] = sides(change).map((lines) => lines.join("\n"));
      return { path: "f", old_str, new_str };
    },
  },
  apply_patch: {
    settings: { tools: { edit_format: "apply_patch" } },
    tool: "apply_patch",
    input: (change) => ({ patch: v4a(hunk(change)) }),
  },
  udiff: {
    settings: { tools: { edit_format: "udiff" } },
    tool: "udiff",
    input: (change) => ({ patch: unified(hunk(change)) }),
  },
  blocks: {
    settings: { tools: { catalog: "mewbo" }, agent: { edit_tool: "search_replace_block" } },
    tool: "aider_edit_block_tool",
    input: (change) => ({ content: block(...sides(change).map((lines) => signed("", lines))) }),
  },
};

/** A workspace that offers one dialect. `send` calls its tool with a patch or with blocks. */
export async function speaking(name, tools = {}) {
  const { settings, tool } = DIALECTS[name];
  const repo = await workspace({}, {
    settings: { ...settings, tools: { stale_guard_mode: "off", ...settings.tools, ...tools } },
  });
  return Object.assign(repo, { send: (text) => repo.call(tool, { [name === "blocks" ? "content" : "patch"]: text }) });
}

/** Makes `files` the workspace's whole content. */
export function lay(repo, files) {
  for (const { name } of Deno.readDirSync(repo.root)) {
    if (name !== ".git") Deno.removeSync(join(repo.root, name), { recursive: true });
  }
  for (const [path, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(repo.root, path)), { recursive: true });
    Deno.writeFileSync(join(repo.root, path), Buffer.from(content));
  }
}

export const bytesOf = (repo, path = "f") => Buffer.from(Deno.readFileSync(join(repo.root, path)));

/** Every file under a folder, with its BOM. */
export function treeOf(root, encoding = "utf8", folder = "") {
  return Object.fromEntries([...Deno.readDirSync(join(root, folder))].flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    if (name === ".git") return [];
    if (isDirectory) return Object.entries(treeOf(root, encoding, path));
    return [[path, Buffer.from(Deno.readFileSync(join(root, path))).toString(encoding)]];
  }));
}

const text = fc.tuple(
  fc.constantFrom("", "", "\ufeff"),
  fc.array(fc.constantFrom("a", "é", "😀", " ", "-- ", "++ ", "@@", "\\ ", "\r", "\n", "\n", "a\n", "\r\n", "a\r\n"), {
    maxLength: 40,
    size: "max",
  }),
).map(([bom, pieces]) => bom + pieces.join(""));
/** A text, and another that shares its start and its end. */
const pair = fc.tuple(text, text, text, text).map(([head, old, fresh, tail]) =>
  [old, fresh].map((s) => head + s + tail)
);

/** Two versions of a file, with any endings, marks and lines that look like parts of a patch. */
export const versions = fc.oneof(pair, fc.tuple(text, text));
