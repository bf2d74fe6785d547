import { Buffer } from "node:buffer";
import { type Hunk, PatchText } from "./patch_text.ts";

export interface FileDiff {
  action: "add" | "delete" | "update";
  path: string;
  hunks: Hunk[];
  /** The permission bits that a git header gives to the new version. */
  mode?: number;
}

const GIT_HEADER = /^diff --git (.*)/s;
const GIT_DETAIL = /^(?:(new file|deleted file|old|new) mode (\d+)|index .*|dissimilarity index .*)$/;
const UNSUPPORTED = /^(?:(?:rename|copy) from |similarity index |Binary files .* differ$|GIT binary patch)/;
const NOT_A_FILE = /^(?:.* mode|index \S+) 1[26]0000$/;
const HUNK_HEADER = /^@@(?:\s*-(\d+)(?:,(\d+))?)?/;
const NO_FILE = "/dev/null";
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** A name as git quotes it, or as `diff -u` prints it, before a tab and a time. */
function nameIn(field: string): string {
  const [name] = field.split("\t").map((part) => part.trim());
  if (!name.startsWith('"') || !name.endsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1)).toString("latin1").replace(
    /\\(?:([0-3][0-7]{2})|(.))/g,
    (_, octal, letter) => octal ? String.fromCharCode(parseInt(octal, 8)) : ESCAPES[letter] ?? letter,
  );
  return Buffer.from(bytes, "latin1").toString();
}

/** The one path that two names stand for. Names that are already equal have no `a/` and `b/` to lose. */
function pathOf(old: string, fresh: string): string | undefined {
  const [from, to] = old === fresh ? [old, fresh] : [old.replace(/^a\//, ""), fresh.replace(/^b\//, "")];
  const path = from === NO_FILE ? to : to === NO_FILE || to === from ? from : undefined;
  return path && path !== NO_FILE ? path : undefined;
}

function atNames(text: PatchText): boolean {
  return text.peek()?.startsWith("--- ") === true && text.peek(1)?.startsWith("+++ ") === true;
}

function hunksOf(text: PatchText): Hunk[] {
  const hunks: Hunk[] = [];
  // Counts are often wrong, so a hunk ends at the next header. A removed "-- x" before an added "++ y" is none.
  const atNextFile = (): boolean => atNames(text) && text.peek(2)?.startsWith("@@") === true;
  for (let header; (header = text.accept(HUNK_HEADER));) {
    const lines = text.hunkLines(atNextFile);
    if (lines.length === 0) throw text.unexpected('the lines of a hunk, each starting with a space, "-" or "+"');
    const [, start, count] = header;
    // A range of no lines is named by the line before it.
    const hint = start === undefined ? undefined : Math.max(0, Number(start) - (count === "0" ? 0 : 1));
    hunks.push({ lines, hint, scopes: [], atEnd: lines.some(({ eol }) => eol === "") });
  }
  return hunks;
}

function refuseUnsupported(text: PatchText): void {
  const line = text.peek() ?? "";
  if (!UNSUPPORTED.test(line) && !NOT_A_FILE.test(line)) return;
  throw text.unexpected("a change to a text file. Use a command to rename or copy, and for binary files and links");
}

function fileDiff(text: PatchText): FileDiff {
  const [, names = ""] = text.accept(GIT_HEADER) ?? [];
  let action: FileDiff["action"] = "update";
  let mode: number | undefined;
  for (let detail; refuseUnsupported(text), detail = text.accept(GIT_DETAIL);) {
    if (detail[1]?.endsWith("file")) action = detail[1] === "new file" ? "add" : "delete";
    if (detail[1]?.startsWith("new")) mode = parseInt(detail[2], 8) & 0o777;
  }
  if (!atNames(text)) {
    // Git gives no other header for an empty file or a change of mode. Its two names are of one length.
    const half = Math.floor(names.length / 2);
    const path = pathOf(nameIn(names.slice(0, half)), nameIn(names.slice(half + 1)));
    if (path && (action !== "update" || mode !== undefined)) return { action, path, hunks: [], mode };
    throw text.unexpected('"--- a/PATH", then "+++ b/PATH"');
  }
  const [old, fresh] = [text.take().text, text.peek()!].map((line) => nameIn(line.slice(4)));
  const path = pathOf(old, fresh);
  if (!path) throw text.unexpected("the same path as on the line before, or /dev/null. A diff cannot rename a file");
  text.take();
  const hunks = hunksOf(text);
  if (hunks.length === 0) throw text.unexpected('a hunk header, such as "@@ -1,3 +1,4 @@" or "@@"');
  return { action: old === NO_FILE ? "add" : fresh === NO_FILE ? "delete" : "update", path, hunks, mode };
}

/** Reads a unified diff. Prose and fences around it are skipped, but never a line that could be part of a change. */
export function parseUdiff(patch: string): FileDiff[] {
  const text = new PatchText(patch, /^(?:--- |diff --git )/);
  const diffs: FileDiff[] = [];
  const noHeader = text.unexpected('a file header: "--- a/PATH", then "+++ b/PATH", then "@@" hunks');
  let stray: Error | undefined;
  for (let line; (line = text.peek()) !== undefined;) {
    if (GIT_HEADER.test(line) || atNames(text)) {
      diffs.push(fileDiff(text));
      stray = undefined;
      continue;
    }
    refuseUnsupported(text);
    if (diffs.length > 0) stray ??= text.unexpected('each line of a hunk to start with a space, "-" or "+"');
    if (line.startsWith("@@") || (stray && /^[-+]/.test(line))) throw stray ?? noHeader;
    text.take();
  }
  if (diffs.length === 0) throw noHeader;
  return diffs;
}
