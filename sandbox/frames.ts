/** The bytes in one message to or from a tool host. It must hold the largest editable file, before and after. */
export const MAX_FRAME_BYTES = 128 * 1024 * 1024;

const NEWLINE = 10;

/** A frame is one line of JSON. */
export function encodeFrame(message: unknown): Uint8Array {
  const bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
  if (bytes.length > MAX_FRAME_BYTES) throw new RangeError(`a message has over ${MAX_FRAME_BYTES} bytes`);
  return bytes;
}

/** Yields each frame's value. It throws on a frame that is not JSON or passes `limit`, and drops a torn last one. */
export async function* readFrames(
  stream: AsyncIterable<Uint8Array>,
  limit: number = MAX_FRAME_BYTES,
): AsyncGenerator<unknown> {
  const decoder = new TextDecoder();
  let text = "", size = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start), end = newline < 0 ? chunk.length : newline + 1;
      size += end - start;
      if (size > limit) throw new RangeError(`a message has over ${limit} bytes`);
      text += decoder.decode(chunk.subarray(start, end), { stream: newline < 0 });
      start = end;
      if (newline < 0) break;
      const value = JSON.parse(text);
      text = "", size = 0;
      yield value;
    }
  }
}
