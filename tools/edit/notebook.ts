import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { BOM } from "../files/text.ts";
import { ToolError } from "../result.ts";
import { asSeen, inheritSpelling } from "./text_file.ts";

/** The most levels of nesting in a notebook's JSON. The parser recurses. */
export const MAX_NOTEBOOK_DEPTH = 200;

const SHOWN_SOURCE_CHARS = 2000;
const SHOWN_IDS = 20;

export interface CellEdit {
  old_source: string;
  new_source: string;
  cell_index?: number;
  cell_id?: string;
}

const invalid = (cause: string): ToolError => new ToolError("invalid_notebook", cause);

/** The same text, offset for offset, without what Python writes and JSON forbids: a BOM, `NaN` and `Infinity`. */
function asStrictJson(content: string): string {
  const text = content.startsWith(BOM) ? ` ${content.slice(1)}` : content;
  const scanner = createScanner(text, true);
  let strict = "";
  let depth = 0;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const at = scanner.getTokenOffset();
    if ("]}".includes(text[at])) depth = Math.max(0, depth - 1);
    if ("[{".includes(text[at]) && ++depth > MAX_NOTEBOOK_DEPTH) {
      throw invalid(`its JSON nests more than ${MAX_NOTEBOOK_DEPTH} levels deep.`);
    }
    if (text[at] !== '"' && ["NaN", "Infinity"].includes(scanner.getTokenValue())) {
      strict += text.slice(strict.length, at) + "1".repeat(scanner.getTokenLength());
    }
  }
  return strict + text.slice(strict.length);
}

function parse(content: string): Node {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(asStrictJson(content), errors, { disallowComments: true });
  } catch (error) {
    // Brackets of the wrong kind close nothing for the parser, and so nest deeper than they count.
    throw error instanceof RangeError ? invalid("it is not valid JSON.") : error;
  }
  if (root && errors.length === 0) return root;
  const line = content.slice(0, errors[0].offset).split("\n").length;
  const conflict = /^<{7} /m.test(content) ? " It has merge conflict markers." : "";
  throw invalid(`it is not valid JSON at line ${line} (${printParseErrorCode(errors[0].error)}).${conflict}`);
}

function member(object: Node, key: string): Node | undefined {
  const found = object.type === "object" ? object.children!.filter(({ children }) => children![0].value === key) : [];
  if (found.length > 1) throw invalid(`an object has the key "${key}" twice.`);
  return found[0]?.children?.[1];
}

function selectCell(cells: Node[], { cell_index: index, cell_id: id }: CellEdit): number {
  if ((index === undefined) === (id === undefined)) {
    throw new ToolError("bad_selector", "give exactly one of cell_index and cell_id.");
  }
  const ids = cells.map((cell) => member(cell, "id")?.value);
  const at = index ?? ids.indexOf(id);
  if (!cells[at]) {
    const known = ids.filter((each) => typeof each === "string").slice(0, SHOWN_IDS).join(", ");
    throw new ToolError(
      "cell_not_found",
      id === undefined
        ? `there is no cell ${index}. It has ${cells.length}, counted from 0.`
        : `no cell has id '${id}'. ${known ? `The first ids are ${known}.` : "Its cells have no ids; use cell_index."}`,
    );
  }
  if (ids[at] !== undefined && ids.indexOf(ids[at]) !== ids.lastIndexOf(ids[at])) {
    throw new ToolError("duplicate_cell_id", `several cells have id '${ids[at]}'. Make the ids unique first.`);
  }
  return at;
}

function spaceBefore(content: string, { offset }: Node): string {
  return content.slice(content.slice(0, offset).trimEnd().length, offset);
}

/** An array of lines, laid out like the one it replaces. A line that stays keeps its own escapes. */
function spellLines(content: string, array: Node, source: string): string {
  if (source === "") return "[]";
  const items = array.children!;
  const spelled = new Map(items.map(({ value, offset, length }) => [value, content.slice(offset, offset + length)]));
  const lines = source.split(/(?<=\n)/).map((line) => spelled.get(line) ?? JSON.stringify(line));
  const [first, second] = items;
  const last = items.at(-1);
  // An empty array shows no layout, so it takes one more level of the indent that its key has in the cell.
  const [ofKey, ofCell] = [array.parent!, array.parent!.parent!].map((node) => spaceBefore(content, node));
  const inner = ofKey.includes("\n") ? ofKey + ofKey.slice(ofCell.length) : "";
  const opening = first ? spaceBefore(content, first) : inner;
  const closing = last ? content.slice(last.offset + last.length, array.offset + array.length - 1) : inner && ofKey;
  return `[${opening}${lines.join(`,${second ? spaceBefore(content, second) : opening}`)}${closing}]`;
}

/** Replaces one cell's `source` value in a notebook's text, and no other byte. `cell` names it for the model. */
export function editCell(content: string, edit: CellEdit): { content: string; cell: string } {
  const root = parse(content);
  const cells = member(root, "cells");
  if (member(root, "nbformat")?.value !== 4 || cells?.type !== "array") {
    throw invalid('it needs "nbformat": 4 and a "cells" array. Convert an older one with jupyter nbconvert.');
  }
  const index = selectCell(cells.children!, edit);
  const [type, id, source] = ["cell_type", "id", "source"].map((key) => member(cells.children![index], key));
  if (type?.value !== "code" && type?.value !== "markdown") {
    throw new ToolError("unsupported_cell", `cell ${index} is neither code nor Markdown.`);
  }
  const parts = source?.type === "array" ? source.children! : [source];
  if (!source || parts.some((part) => part?.type !== "string")) {
    throw invalid(`the source of cell ${index} is not a string or an array of strings.`);
  }
  const old = parts.map((part) => part!.value).join("");
  if (asSeen(old) !== asSeen(edit.old_source)) {
    const shown = JSON.stringify(old.slice(0, SHOWN_SOURCE_CHARS)) + (old.length > SHOWN_SOURCE_CHARS ? "…" : "");
    throw new ToolError("stale_source", `old_source is not the cell's whole current source, which is ${shown}`);
  }
  const fresh = inheritSpelling(old, edit.new_source);
  if (fresh === old) throw new ToolError("no_change", "new_source equals old_source.");
  const value = source.type === "array" ? spellLines(content, source, fresh) : JSON.stringify(fresh);
  return {
    content: content.slice(0, source.offset) + value + content.slice(source.offset + source.length),
    cell: `${type.value} cell ${id?.type === "string" ? `id='${id.value}'` : `index=${index}`}`,
  };
}
