import assert from "node:assert/strict";
import * as fc from "fast-check";
import { KEPT_CHARS, OutputBuffer } from "../../../tools/commands/output_buffer.ts";

const encode = (text) => new TextEncoder().encode(text);

Deno.test("successive reads return the output once, wherever chunks split its characters", async () => {
  const steps = fc.array(fc.record({ size: fc.integer({ min: 1, max: 7 }), read: fc.boolean() }), { minLength: 1 });
  const property = fc.property(fc.string({ unit: "grapheme" }), steps, (text, steps) => {
    const bytes = encode(text), buffer = new OutputBuffer();
    let seen = "";
    for (let at = 0, step = 0; at < bytes.length; step++) {
      const { size, read } = steps[step % steps.length];
      buffer.append(bytes.subarray(at, at += size));
      if (read) seen += buffer.take().text;
    }
    assert.equal(seen + buffer.take().text, text);
    assert.deepEqual(buffer.since(0), { text, missed: 0 });
  });
  await fc.assert(property, { seed: 1 });
});

Deno.test("long output keeps whole lines at both ends and counts every byte between", () => {
  const all = encode(Array.from({ length: 300_000 }, (_, n) => `é ${n}\n`).join(""));
  const buffer = new OutputBuffer();
  buffer.append(encode("read before\n"));
  buffer.take();
  for (let at = 0; at < all.length; at += 65_535) buffer.append(all.subarray(at, at + 65_535));

  const { text, dropped } = buffer.take();
  const [head, tail] = text.split(`[${dropped} bytes of output were not kept]\n`);
  assert.match(head, /^é 0\n(é \d+\n)+$/);
  assert.match(tail, /^(é \d+\n)+é 299999\n$/);
  assert.equal(encode(head + tail).length + dropped, all.length);
  assert.ok(head.length + tail.length <= KEPT_CHARS);
  assert.deepEqual(buffer.take(), { text: "", dropped: 0 });
});

Deno.test("one endless line still shows both of its ends", () => {
  const buffer = new OutputBuffer();
  buffer.append(encode(`start${"x".repeat(3 * KEPT_CHARS)}end`));
  assert.match(buffer.take().text, /^startx+\n\[2000008 bytes of output were not kept\]\nx+end$/);
});

Deno.test("a cursor that has fallen behind learns how much it missed", () => {
  const buffer = new OutputBuffer();
  for (const letter of "abc") buffer.append(encode(letter.repeat(KEPT_CHARS / 2)));
  const { text, missed } = buffer.since(10);
  assert.equal(missed, KEPT_CHARS / 2 - 10);
  assert.ok(text === "b".repeat(KEPT_CHARS / 2) + "c".repeat(KEPT_CHARS / 2));
  assert.equal(buffer.since(buffer.end - 2).text, "cc");
});

Deno.test("a cursor reads the same text after the buffer has wrapped, whatever the bytes", () => {
  const piece = Uint8Array.of(...encode("€€€€€€€😀\ufeff€é"), 0xff, 0xe2, 0x82, ...encode("€"));
  const bytes = new Uint8Array(4_000_001).map((_, at) => piece[at % piece.length]);
  const buffer = new OutputBuffer(), whole = new TextDecoder().decode(bytes);
  for (let at = 0; at < bytes.length; at += 65_521) buffer.append(bytes.subarray(at, at + 65_521));
  buffer.finish();
  for (const count of [0, 1, 2, 3, 7, 500_000, KEPT_CHARS]) {
    assert.ok(buffer.since(whole.length - count).text === whole.slice(whole.length - count), `the last ${count}`);
  }
});
