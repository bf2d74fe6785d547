import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findText } from "../../../tools/edit/find_text.ts";

Deno.test("long text is found where indexOf finds it", async () => {
  const text = (maxLength) =>
    fc.array(fc.constantFrom("a".repeat(130), "a", "b"), { maxLength, size: "max" }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(text(40), text(8), fc.nat(200), (whole, sought, from) => {
      assert.equal(findText(whole, sought, from), whole.indexOf(sought, from));
    }),
    { seed: 9, numRuns: 1000 },
  );
});
