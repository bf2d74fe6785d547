import { findText } from "./find_text.ts";
import type { Line } from "./text_file.ts";

const STEPS_PER_COMPARISON = 4;

/** The index in a rising list of its first value that is at least `least`. */
export function firstFrom(values: number[], least: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Finds runs of whole lines by their rarest one, so that placing a hunk does not cost a pass over the file. */
export class LineIndex {
  /** For each key, the lines that have it. */
  readonly #places = new Map<string, number[]>();
  /** For each line, its key's list: two lines are alike when they share one. */
  #alike?: number[][];

  constructor(
    private readonly lines: Line[],
    private readonly key: (text: string) => string,
    private readonly spend: (steps: number) => void,
  ) {}

  #build(): number[][] {
    return this.#alike ??= this.lines.map(({ text }, index) => {
      const key = this.key(text.toWellFormed());
      const places = this.#places.get(key) ?? [];
      if (places.push(index) === 1) this.#places.set(key, places);
      return places;
    });
  }

  matchesAt(wanted: string[], start: number): boolean {
    return start >= 0 && start + wanted.length <= this.lines.length &&
      wanted.every((text, offset) => this.key(text) === this.key(this.lines[start + offset].text.toWellFormed()));
  }

  /** The lines that equal `text`, or failing that, those that hold it. */
  linesWith(text: string): number[] {
    this.#build();
    const key = this.key(text);
    const equal = this.#places.get(key);
    if (equal) return equal;
    const found: number[][] = [];
    for (const [other, places] of this.#places) {
      const holds = findText(other, key) >= 0;
      this.spend(STEPS_PER_COMPARISON * (holds ? places.length : 1) + (other.length >> 3));
      if (holds) found.push(places);
    }
    return found.flat().sort((a, b) => a - b);
  }

  /** Each line, from `from` and before `before`, at which the wanted lines start. There must be at least one. */
  *starts(wanted: string[], from = 0, before = Infinity): Generator<number> {
    const alike = this.#build();
    const sought = wanted.map((text) => this.#places.get(this.key(text)) ?? []);
    const rarest = sought.reduce((best, { length }, offset) => length < sought[best].length ? offset : best, 0);
    const places = sought[rarest];
    for (let i = firstFrom(places, from + rarest); i < places.length && places[i] - rarest < before; i++) {
      const start = places[i] - rarest;
      let same = 0;
      while (same < sought.length && alike[start + same] === sought[same]) same++;
      this.spend(STEPS_PER_COMPARISON * (same + 1));
      if (same === sought.length) yield start;
    }
  }
}
