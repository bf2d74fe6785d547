import type { SimpleCommand, Span, Word } from "./types.ts";

const PIECE = /'([^']*)'|\$'((?:\\.|[^'\\])*)'|\$?"((?:\\.|[^"\\])*)"|\\(.)|[^'"\\$]+|./gs;
const C_ESCAPE = /\\(?:([0-7]{1,3})|x(\p{AHex}{1,2})|u(\p{AHex}{1,4})|U(\p{AHex}{1,8})|([abeEfnrtv\\'"?]))/gu;
const C_LETTERS: Record<string, number> = { a: 7, b: 8, e: 27, E: 27, f: 12, n: 10, r: 13, t: 9, v: 11 };
const SUBSTITUTES = /`|\$[\w{([@*#?$!-]/;

function decodeC(text: string): string {
  return text.replace(C_ESCAPE, (_, octal, x, u, wide, letter) => {
    if (letter) return String.fromCharCode(C_LETTERS[letter] ?? letter.charCodeAt(0));
    return String.fromCodePoint(octal ? parseInt(octal, 8) & 0xff : Math.min(parseInt(x ?? u ?? wide, 16), 0x10ffff));
  }).split("\0")[0];
}

function between(text: string, open: string, close: string): string {
  const start = text.indexOf(open);
  return start < 0 ? "" : text.slice(start, Math.max(start, text.lastIndexOf(close)));
}

/** Reads one word as bash does. */
export function wordAt(source: string, { start, end }: Span): Word {
  let value = "";
  let expands = false;
  // The unquoted characters, with a stand-in for each quoted piece.
  let bare = "";
  for (const [piece, single, ansi, double, escaped] of source.slice(start, end).matchAll(PIECE)) {
    if (escaped === "\n") continue;
    if (double !== undefined) {
      expands ||= SUBSTITUTES.test(double.replace(/\\./gs, (pair) => pair === "\\\n" ? "" : " "));
      value += double.replace(/\\([$`"\\])|\\\n/g, "$1");
    } else value += single ?? escaped ?? (ansi === undefined ? piece : decodeC(ansi));
    bare += (single ?? ansi ?? double ?? escaped) === undefined ? piece : "_";
  }
  expands ||= SUBSTITUTES.test(bare) || /[*?(]|^~|^\w+=(?:.*:)?~/s.test(bare) || between(bare, "[", "]") !== "" ||
    /,|\.\./.test(between(bare, "{", "}"));
  return { value, expands, start, end };
}

export function isAssignment(text: string): boolean {
  return /^[A-Za-z_]\w*\+?=/.test(text);
}

type Parts = Pick<SimpleCommand, "words"> & Partial<Pick<SimpleCommand, "assignments" | "redirects" | "readsPipe">>;

/** `whole` is the span of a command that has no word. */
export function simpleCommand(source: string, parts: Parts, whole: Span = parts.words[0]): SimpleCommand {
  const { words, assignments = [], redirects = [], readsPipe = false } = parts;
  const { start } = assignments[0] ?? words[0] ?? whole;
  const { end } = words.at(-1) ?? assignments.at(-1) ?? whole;
  const program = words[0]?.value.split("/").at(-1) ?? "";
  return {
    text: source.slice(start, end),
    start,
    end,
    program,
    words,
    assignments,
    redirects,
    readsPipe,
    embedded: false,
  };
}

/** What one reading of a text finds, before wrappers and strings are looked into. */
export interface Reading {
  commands: SimpleCommand[];
  /** Command substitutions that have yet to be read. */
  scripts: Word[];
  /** Whether the text is one simple command and nothing else. */
  single: boolean;
  problem?: string;
}
