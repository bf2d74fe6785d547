import { type Block, isTurn, type Slot } from "./blocks.ts";

/** The characters that a result keeps at ages 0–3, 4–7, 8–15, 16–31, 32–63 and 64 or more. Null is all. */
export const HALF_LIFE: readonly (number | null)[] = [null, 4096, 2048, 1024, 512, 256];
/** The results that are younger than this are in the table's first band. */
export const FRESH_RESULTS = 4;
const HEAD_SHARE = 0.4;

function note(omitted: number, n: number): string {
  return `\n[... ${omitted} characters omitted ...] Read yuj://results/${n}\n`;
}

/** A head and a tail in at most `cap` characters. Each ends at a line break, unless that would cost half of it. */
export function cutResult(text: string, cap: number, n: number): string {
  if (text.length <= cap) return text;
  const room = Math.max(cap - note(text.length, n).length, 0);
  const headRoom = Math.floor(room * HEAD_SHARE);
  let [head, tail] = [text.slice(0, headRoom), text.slice(text.length - (room - headRoom))];
  const [lastBreak, firstBreak] = [head.lastIndexOf("\n"), tail.indexOf("\n")];
  if (lastBreak > head.length / 2) head = head.slice(0, lastBreak);
  if (firstBreak < tail.length / 2) tail = tail.slice(firstBreak + 1);
  return (head + note(text.length - head.length - tail.length, n) + tail).toWellFormed();
}

/** A result never grows back, and one that does not change keeps its identity: both keep a request's start the same. */
function cutSlot(slot: Slot, cap: number | null): Slot {
  const { event, message } = slot;
  if (!event || cap === null || (message.text.length <= cap && !message.images)) return slot;
  return { event, cap, message: { ...message, text: cutResult(event.text, cap, event.n), images: undefined } };
}

/** Cuts each result by its age, which is the number of newer results. */
export function cutByAge(blocks: Block[], caps: readonly (number | null)[]): Block[] {
  let age = blocks.reduce((sum, block) => sum + (isTurn(block) ? block.slots.length : 0), 0);
  const band = (age: number): number => Math.min(Math.max(Math.floor(Math.log2(age)) - 1, 0), caps.length - 1);
  return blocks.map((block) =>
    isTurn(block) ? { ...block, slots: block.slots.map((slot) => cutSlot(slot, caps[band(--age)])) } : block
  );
}
