import { ToolError } from "../result.ts";
import { type Line, splitLines, withoutBom } from "./text_file.ts";

/** The most characters in one patch, or in one set of SEARCH/REPLACE blocks. */
export const MAX_PATCH_CHARS = 16 * 1024 * 1024;
/** The most lines in one patch, or in one set of SEARCH/REPLACE blocks. */
export const MAX_PATCH_LINES = 1_000_000;

const QUOTED_CHARS = 120;

export interface HunkLine extends Line {
  sign: " " | "-" | "+";
}

export interface Hunk {
  /** A line has no ending only when a `\ No newline at end of file` follows it. */
  lines: HunkLine[];
  /** The zero-based line that a unified diff's header names. */
  hint?: number;
  /** The `@@ scope` lines of V4A, outermost first. */
  scopes: string[];
  atEnd: boolean;
}

/** The lines that a hunk expects to find. */
export function oldLines({ lines }: Hunk): string[] {
  return lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
}

/** A cursor over the lines of a patch. */
export class PatchText {
  readonly #lines: Line[];
  #at = 0;

  /** If the first line that `marker` matches ends in CRLF, the whole text was saved so, and each line drops a CR. */
  constructor(text: string, marker: RegExp) {
    let count = 0;
    for (let at = -1; count <= MAX_PATCH_LINES && (at = text.indexOf("\n", at + 1)) >= 0;) count++;
    if (text.length > MAX_PATCH_CHARS || count > MAX_PATCH_LINES) {
      const most = `${MAX_PATCH_CHARS} characters or ${MAX_PATCH_LINES} lines`;
      throw new ToolError("too_large", `the text is over ${most}. Split it into several calls.`);
    }
    const whole = withoutBom(text.endsWith("\n") ? text : `${text}\n`).toWellFormed();
    const lines = splitLines(whole);
    const savedWithCrlf = lines.find((line) => marker.test(line.text))?.eol === "\r\n";
    this.#lines = savedWithCrlf ? splitLines(whole.replaceAll("\r\n", "\n")) : lines;
  }

  peek(ahead = 0): string | undefined {
    return this.#lines[this.#at + ahead]?.text;
  }

  take(): Line {
    return this.#lines[this.#at++];
  }

  /** Takes the next line if it matches. */
  accept(form: RegExp): RegExpExecArray | undefined {
    const text = this.peek();
    const match = text === undefined ? null : form.exec(text);
    if (match) this.#at++;
    return match ?? undefined;
  }

  skipBlanks(): void {
    while (this.peek()?.trim() === "") this.#at++;
  }

  /** The error for the next line: it quotes what is there, and names what should be. */
  unexpected(expected: string): ToolError {
    const text = this.peek();
    const found = text === undefined
      ? `the text ends after line ${this.#at}`
      : `line ${this.#at + 1} is ${JSON.stringify(text.slice(0, QUOTED_CHARS))}`;
    return new ToolError("parse", `${found}; expected ${expected}.`);
  }

  /** Takes a hunk's lines. An empty line is context that lost its space, unless the hunk ends with it. */
  hunkLines(stop: () => boolean = () => false): HunkLine[] {
    const lines: HunkLine[] = [];
    let signed = 0;
    for (let next; (next = this.peek()) !== undefined && !stop();) {
      const [sign = " "] = next;
      if (next.startsWith("\\ ") && lines.length > 0) {
        const last = lines.at(-1)!;
        // With no LF after it, a CR is text.
        Object.assign(last, { text: last.text + last.eol.slice(0, -1), eol: "" });
        this.#at++;
      } else if (sign === " " || sign === "-" || sign === "+") {
        lines.push({ sign, text: next.slice(1), eol: this.take().eol });
      } else break;
      if (next !== "") signed = lines.length;
    }
    return lines.slice(0, signed);
  }
}

/** For a tool's `paths`. Text that does not parse touches nothing. */
export function pathsOrNone(list: () => string[]): string[] {
  try {
    return [...new Set(list())];
  } catch (error) {
    if (error instanceof ToolError) return [];
    throw error;
  }
}
