import assert from "node:assert/strict";
import * as fc from "fast-check";
import { formatRanges, parseRanges } from "../../../porcelain/edit/ranges.ts";

const expand = (ranges) => ranges.flatMap(({ from, to }) => Array.from({ length: to - from + 1 }, (_, n) => from + n));

Deno.test("ranges read back as the numbers that they were written from", () => {
  assert.equal(formatRanges([9, 5, 7, 6, 6]), "5-7,9");
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (numbers) => {
      assert.deepEqual(expand(parseRanges(formatRanges(numbers))), numbers.toSorted((a, b) => a - b));
    }),
    { seed: 1 },
  );
});

Deno.test("spaces and a trailing comma are fine, and anything else is refused by name", () => {
  assert.deepEqual(expand(parseRanges(" 5 - 7, 9,")), [5, 6, 7, 9]);
  assert.throws(() => parseRanges("7-5"), /"7-5" runs backwards/);
  assert.throws(() => parseRanges("5,x"), /"x" is not a number or a range/);
  assert.throws(() => parseRanges("3,@7"), /mixes numbers and indices/);
  for (const text of ["5..7,9", "@5-7,9", "@5..@7,@9"]) assert.deepEqual(expand(parseRanges(text)), [5, 6, 7, 9]);
});
