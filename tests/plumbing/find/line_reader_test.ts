import assert from "node:assert/strict";
import * as fc from "fast-check";
import { byteSearch, plainNeedle } from "../../../plumbing/find/listing/byte_search.ts";
import { LineReader } from "../../../plumbing/find/listing/line_reader.ts";
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";

const readerOf = (text: string) => new LineReader(memorySource(new TextEncoder().encode(text)));
// Lengths cluster around the window's size, where the edges are.
const length = fc.oneof(fc.nat(40), fc.integer({ min: 64_500, max: 66_600 }), fc.nat(200_000));
const texts = fc.tuple(fc.array(length, { minLength: 1, maxLength: 6 }), fc.constantFrom("", "\n"))
  .map(([lengths, end]) => lengths.map((count) => "x".repeat(count)).join("\n") + end);

Deno.test("lines start at the same offsets forwards, backwards and by a plain split", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const expected = [...text.matchAll(/[^\n]*\n|[^\n]+/g)].map(({ index }) => index), lines = readerOf(text);
      const forwards: number[] = [], backwards: number[] = [];
      for (let start = 0; start < lines.size; start = lines.next(start)) forwards.push(start);
      for (let end = lines.size; end > 0; end = backwards[0]) backwards.unshift(...lines.startsBefore(end, 0));
      assert.deepEqual(forwards, expected);
      assert.deepEqual(backwards, expected);
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("a pattern is found wherever it lies, across windows too", () => {
  const search = byteSearch([plainNeedle("needle")]);
  for (let at = 65_500; at < 66_600; at += 3) {
    assert.equal(readerOf(`${"x".repeat(at)}needle${"x".repeat(2000)}`).find(search, 0), at);
  }
  assert.equal(readerOf("x".repeat(200_000)).find(search, 0), -1);
});

Deno.test("a search backwards finds every match once, and the line around it", () => {
  const search = byteSearch([plainNeedle("needle")]);
  fc.assert(
    fc.property(texts, (plain) => {
      const text = plain.replaceAll("\n", "needle\n"), lines = readerOf(text);
      const hits = [...lines.findBack(search, lines.size, 0)];
      assert.deepEqual(hits, [...text.matchAll(/needle/g)].map(({ index }) => index).reverse());
      for (const hit of hits) {
        assert.deepEqual(lines.lineAround(hit, 0), { start: text.lastIndexOf("\n", hit) + 1, end: hit + 7 });
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("an abridged record loses only the middle of a long plain run", () => {
  const record = { image: "QUJD".repeat(500_000), quoted: 'say "é"\n'.repeat(20_000), numbers: Array(40_000).fill(7) };
  const text = JSON.stringify(record), lines = readerOf(text), abridged = lines.abridged(0, lines.size)!;
  assert.deepEqual({ ...abridged, image: "" }, { ...record, image: "" });
  assert.match(abridged.image as string, /^(QUJD){5000,12000}$/);
});
