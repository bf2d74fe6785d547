/** How many of the newest characters a buffer holds, which is also the most that one read returns. */
export const KEPT_CHARS = 1_000_000;

const HEAD_CHARS = 400_000;

/** UTF-8 takes at most three bytes for one UTF-16 unit, and a character may be cut off at each end. */
function bytesFor(chars: number): number {
  return 3 * chars + 6;
}

const RING_BYTES = bytesFor(KEPT_CHARS);

/** Output with its middle left out if it was too long. A line in the text then marks the place. */
export interface Excerpt {
  text: string;
  /** The bytes that were left out. */
  dropped: number;
}

/** What a program has printed, in bounded memory. A cursor counts every character that it ever printed. */
export class OutputBuffer {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  /**
   * The newest bytes. Strings that were kept for a while and then dropped would make the heap
   * grow under a flood. It grows to its full size before it first wraps around.
   */
  #ring = new Uint8Array(0);
  #finished = false;
  #end = 0;
  #bytes = 0;
  #taken = { cursor: 0, bytes: 0 };
  /** The start of what `take` has not returned yet, which outlives its eviction from the ring. */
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
    const needed = Math.min(this.#bytes + chunk.length, RING_BYTES);
    if (needed > this.#ring.length) {
      const larger = new Uint8Array(Math.min(2 * needed, RING_BYTES));
      larger.set(this.#ring);
      this.#ring = larger;
    }
    for (let at = 0; at < chunk.length;) {
      const to = this.#bytes % RING_BYTES, part = chunk.subarray(at, at + RING_BYTES - to);
      this.#ring.set(part, to);
      at += part.length;
      this.#bytes += part.length;
    }
    this.#finished = false;
    this.#add(this.#decoder.decode(chunk, { stream: true }));
  }

  /** Nothing more will come, so a character that was left half-written shows as U+FFFD. */
  finish(): void {
    this.#finished = true;
    this.#add(this.#decoder.decode());
  }

  /** The output after `cursor`, and the number of its first characters that are no longer held. */
  since(cursor: number): { text: string; missed: number } {
    const from = Math.max(cursor, this.#end - KEPT_CHARS);
    const count = Math.max(0, this.#end - from), size = Math.min(bytesFor(count), this.#bytes);
    const start = (this.#bytes - size) % RING_BYTES, end = start + size;
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const text = decoder.decode(this.#ring.subarray(start, end), { stream: true }) +
      decoder.decode(this.#ring.subarray(0, Math.max(0, end - RING_BYTES)), { stream: !this.#finished });
    return { text: text.slice(text.length - count), missed: from - cursor };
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
    if (this.#head.length < HEAD_CHARS) this.#head += text.slice(0, HEAD_CHARS - this.#head.length);
    this.#end += text.length;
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
