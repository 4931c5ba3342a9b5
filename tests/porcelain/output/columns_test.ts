import assert from "node:assert/strict";
import * as fc from "fast-check";
import stringWidth from "string-width";
import { clip } from "../../../porcelain/output/columns.ts";

Deno.test("a cut splits no character", () => {
  assert.deepEqual([clip("日本語です", 6), clip("👩‍👩‍👧 family", 3), clip("short", 5)], ["日本…", "👩‍👩‍👧…", "short"]);
});

Deno.test("a cut fits its columns, and wastes at most the half of a wide character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "é", "e\u0301", "…", "漢", "🙂", "👩‍👩‍👧", "🇯🇵", "❤️") });
  fc.assert(
    fc.property(text, fc.nat(12), (text, width) => {
      const used = stringWidth(clip(text, width));
      return used <= width && used >= Math.min(width, stringWidth(text)) - 1;
    }),
    { seed: 1 },
  );
});
