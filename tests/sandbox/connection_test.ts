import assert from "node:assert/strict";
import * as fc from "fast-check";
import { HostConnection } from "../../sandbox/connection.ts";
import { encodeFrame, readFrames } from "../../sandbox/frames.ts";

Deno.test("frames survive being split at any byte", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: "grapheme" })),
      fc.integer({ min: 1, max: 9 }),
      async (values, size) => {
        const bytes = await new Blob(values.map(encodeFrame)).bytes();
        const chunks = Array.from(
          { length: Math.ceil(bytes.length / size) },
          (_, n) => bytes.slice(n * size, (n + 1) * size),
        );
        assert.deepEqual(await Array.fromAsync(readFrames(ReadableStream.from(chunks))), [...values]);
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});

Deno.test("a frame past the limit is refused before it ends", async () => {
  function* endless() {
    while (true) yield new Uint8Array(64).fill(65);
  }
  await assert.rejects(Array.fromAsync(readFrames(endless(), 1000)), /over 1000 bytes/);
});

Deno.test("a host that sends anything but a reply fails its call and is stopped", async () => {
  for (const line of ["not json", '{"type":"result"}', '{"type":"ready"}']) {
    const script = `echo '{"type":"ready"}'; read call; echo '${line}'; exec /bin/sleep 60`;
    const connection = new HostConnection({ argv: ["/bin/sh", "-c", script], env: {} });
    await connection.ready;
    await assert.rejects(connection.call("run", "x", null, { seconds: 30 }), {
      kind: "died",
      message: /broken message/,
    });
    await connection.ended;
  }
});
