import { ToolError } from "../result.ts";
import { PatchText, pathsOrNone } from "./patch_text.ts";
import { joinLines, type Line } from "./text_file.ts";

export interface Block {
  path: string;
  search: string;
  replace: string;
}

const SEARCH = /^(<{5,}) SEARCH\s*$/;
const DIVIDER = /^(={5,})\s*$/;
const REPLACE = /^(>{5,}) REPLACE\s*$/;
const FENCE = /^\s*(?:`{3,}|~{3,})\s*([\w+#.-]*)/;
const SHELLS = /^(?:(?:ba|z|k|c|tc|fi|da)?sh|shell|console|cmd|batch|bat|powershell|pwsh|ps1)$/i;
const MAX_NAME_CHARS = 4096;
/** A marker of this length or less may be closed by one of another length. */
const USUAL_MARKER = 9;

/** A file's name without the Markdown that models put around it. A sentence is no name. */
function nameIn(line: string): string | undefined {
  const text = line.trim();
  if (text.length > MAX_NAME_CHARS) return undefined;
  const name = text.replace(/^#+ /, "").replace(/^(?:\*\*`|\*\*|`)(.+?)(?:\*\*|`|`\*\*):?$/, "$1");
  return / /.test(name) && /[:.!?]$/.test(name) ? undefined : name.replace(/:$/, "");
}

function sidesOf(text: PatchText): Pick<Block, "search" | "replace"> {
  const width = text.accept(SEARCH)![1].length;
  const widthOf = (form: RegExp, line: string): number => form.exec(line)?.[1].length ?? 0;
  const fits = (found: number): boolean => found === width || (found > 0 && Math.max(found, width) <= USUAL_MARKER);
  const lines: Line[] = [];
  for (let line; !fits(widthOf(REPLACE, line = text.peek() ?? ""));) {
    if (text.peek() === undefined || fits(widthOf(SEARCH, line))) throw text.unexpected('">>>>>>> REPLACE"');
    lines.push(text.take());
  }
  const near = [...lines.keys()].filter((index) => fits(widthOf(DIVIDER, lines[index].text)));
  const dividers = near.length > 1 ? near.filter((index) => widthOf(DIVIDER, lines[index].text) === width) : near;
  if (dividers.length !== 1) {
    const remedy = near.length > 1 ? ". If the text has such a line, make all three markers 12 characters long" : "";
    throw text.unexpected(`one "=======" line before it, not ${near.length}${remedy}`);
  }
  text.take();
  return { search: joinLines(lines.slice(0, dividers[0])), replace: joinLines(lines.slice(dividers[0] + 1)) };
}

/** Reads SEARCH/REPLACE blocks out of Markdown. A block with no name above it edits the same file as the last. */
export function parseBlocks(content: string): Block[] {
  const text = new PatchText(content, SEARCH);
  const blocks: Block[] = [];
  let above: string | undefined;
  let fence: { isShell: boolean; blocksBefore: number } | undefined;
  const closeFence = (): void => {
    if (fence?.isShell && fence.blocksBefore === blocks.length) {
      throw new ToolError("parse", "a shell code block holds no edit. Run commands with the shell tool.");
    }
    fence = undefined;
  };
  for (let line; (line = text.peek()) !== undefined;) {
    if (SEARCH.test(line)) {
      const path = above === undefined ? blocks.at(-1)?.path : nameIn(above);
      if (!path) throw text.unexpected("the file's name alone on the line above the fence");
      blocks.push({ path, ...sidesOf(text) });
      above = undefined;
      continue;
    }
    if (REPLACE.test(line)) throw text.unexpected('"<<<<<<< SEARCH" before it');
    const language = FENCE.exec(text.take().text)?.[1];
    if (language === undefined) above = line.trim() === "" ? above : line;
    else if (fence && language === "") closeFence();
    else {
      closeFence();
      fence = { isShell: SHELLS.test(language), blocksBefore: blocks.length };
    }
  }
  closeFence();
  if (blocks.length > 0) return blocks;
  throw text.unexpected('a file name, a fence, "<<<<<<< SEARCH", old lines, "=======", new lines, ">>>>>>> REPLACE"');
}

/** The file names in a text of blocks, as written; none if it does not parse. */
export function blockPaths(content: string): string[] {
  return pathsOrNone(() => parseBlocks(content).map(({ path }) => path));
}
