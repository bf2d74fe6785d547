import { contentHash, toBytes } from "../files/text.ts";
import type { Match, Range } from "./query.ts";

const PREVIEW_CHARS = 160;
const MAX_CAPTURE_REPEATS = 10;

export function hashOf(content: string): Promise<string> {
  return contentHash(toBytes(content));
}

/** One JSON line for each match, which must be in source order. Positions count UTF-8 bytes. */
export async function matchRows(path: string, content: string, matches: Match[]): Promise<string[]> {
  const preview = ({ start, end }: Range): string =>
    [...content.slice(start, Math.min(end, start + 2 * PREVIEW_CHARS))].slice(0, PREVIEW_CHARS).join("").toWellFormed();
  const size = (start: number, end: number): number => toBytes(content.slice(start, end)).length;
  const rows = [];
  let at = 0;
  let startByte = 0;
  for (const match of matches) {
    startByte += size(at, match.start);
    at = match.start;
    const bytes = toBytes(content.slice(at, match.end));
    const others = [...match.captures].filter(([name]) => name !== "match");
    rows.push(JSON.stringify({
      path,
      line: match.line,
      column: size(content.slice(0, at).lastIndexOf("\n") + 1, at) + 1,
      start_byte: startByte,
      end_byte: startByte + bytes.length,
      match_sha256: await contentHash(bytes),
      text_preview: preview(match),
      captures: Object.fromEntries(
        others.map((
          [name, all],
        ) => [name, all.length > 1 ? all.slice(0, MAX_CAPTURE_REPEATS).map(preview) : preview(all[0])]),
      ),
    }));
  }
  return rows;
}
