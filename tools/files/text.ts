import { Buffer } from "node:buffer";

export const BOM = "\ufeff";

/** One valid UTF-8 sequence of two to four bytes (RFC 3629), or else one stray byte, in text read as Latin-1. */
const SEQUENCE_OR_STRAY =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
const STRAY = /([\udc80-\udcff])/u;
const STRAY_BASE = 0xdc00;

/**
 * A file's bytes as a string that turns back into the same bytes. A byte that is not UTF-8 becomes a lone
 * surrogate, which no valid text holds, so an edit elsewhere in the file leaves it alone. A BOM is kept.
 */
export function toContent(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = buffer.toString("utf8");
  if (!text.includes("\ufffd")) return text;
  return buffer.toString("latin1").replace(
    SEQUENCE_OR_STRAY,
    (match) =>
      match.length > 1
        ? Buffer.from(match, "latin1").toString()
        : String.fromCharCode(STRAY_BASE + match.charCodeAt(0)),
  );
}

export function toBytes(content: string): Uint8Array<ArrayBuffer> {
  if (content.isWellFormed()) return new TextEncoder().encode(content);
  const parts = content.split(STRAY);
  return Buffer.concat(
    parts.map((part, i) => i % 2 ? Uint8Array.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part)),
  );
}

/** Git's test: a NUL among the first 8,000 bytes. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** The SHA-256 of a file's bytes, in hex. */
export async function contentHash(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}
