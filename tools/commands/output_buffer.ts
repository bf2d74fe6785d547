/** How many of the newest characters a buffer holds, which is also the most that one read returns. */
export const KEPT_CHARS = 1_000_000;

const HEAD_CHARS = 400_000;
const PIECE_CHARS = 16_384;

/** Output with its middle left out if it was too long. A line in the text then marks the place. */
export interface Excerpt {
  text: string;
  /** The bytes that were left out. */
  dropped: number;
}

/** What a program has printed, in bounded memory. A cursor counts every character that it ever printed. */
export class OutputBuffer {
  readonly #decoder = new TextDecoder();
  readonly #pieces: string[] = [];
  #start = 0;
  #end = 0;
  #bytes = 0;
  #taken = { cursor: 0, bytes: 0 };
  /** The start of what `take` has not returned yet, which outlives its eviction from the pieces. */
  #head = "";

  /** The cursor after the last character. */
  get end(): number {
    return this.#end;
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Whether `take` has anything to return. */
  get hasUnread(): boolean {
    return this.#end > this.#taken.cursor;
  }

  append(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    this.#add(this.#decoder.decode(chunk, { stream: true }));
  }

  /** Nothing more will come, so a character that was left half-written shows as U+FFFD. */
  finish(): void {
    this.#add(this.#decoder.decode());
  }

  /** The output after `cursor`, and the number of its first characters that are no longer held. */
  since(cursor: number): { text: string; missed: number } {
    const from = Math.max(cursor, this.#end - KEPT_CHARS);
    let first = this.#pieces.length;
    let at = this.#end;
    while (at > from && first > 0) at -= this.#pieces[--first].length;
    return { text: this.#pieces.slice(first).join("").slice(from - at), missed: from - cursor };
  }

  /** The output since the last `take`. */
  take(): Excerpt {
    const { text, missed } = this.since(this.#taken.cursor);
    const excerpt = missed === 0 ? { text, dropped: 0 } : joinEnds(
      this.#head,
      text.slice(HEAD_CHARS),
      this.#bytes - this.#taken.bytes,
    );
    this.#taken = { cursor: this.#end, bytes: this.#bytes };
    this.#head = "";
    return excerpt;
  }

  #add(text: string): void {
    this.#end += text.length;
    if (this.#head.length < HEAD_CHARS) this.#head += text.slice(0, HEAD_CHARS - this.#head.length);
    const last = this.#pieces.length - 1;
    if (last >= 0 && this.#pieces[last].length < PIECE_CHARS) this.#pieces[last] += text;
    else this.#pieces.push(text);
    while (this.#end - this.#start - this.#pieces[0].length >= KEPT_CHARS) this.#start += this.#pieces.shift()!.length;
  }
}

/** Each end is cut at a line break, unless that would cost it half of its text. */
function joinEnds(head: string, tail: string, totalBytes: number): Excerpt {
  const headEnd = head.lastIndexOf("\n") + 1;
  const tailStart = tail.indexOf("\n") + 1;
  const before = (headEnd > head.length / 2 ? head.slice(0, headEnd) : head).toWellFormed();
  const after = (tailStart < tail.length / 2 ? tail.slice(tailStart) : tail).toWellFormed();
  // U+FFFD takes three bytes and stands for as few as one, so it is counted as one.
  const kept = new TextEncoder().encode((before + after).replaceAll("\ufffd", "?")).length;
  const dropped = totalBytes - kept;
  const marker = `${before.endsWith("\n") ? "" : "\n"}[${dropped} bytes of output were not kept]\n`;
  return { text: before + marker + after, dropped };
}
