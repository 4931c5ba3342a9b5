import assert from "node:assert/strict";
import * as fc from "fast-check";
import { byteSearch } from "../../../plumbing/find/listing/byte_search.ts";
import { LineReader } from "../../../plumbing/find/listing/line_reader.ts";
import { foldCase } from "../../../plumbing/find/search/query.ts";
import { wordNeedle } from "../../../plumbing/find/search/word_needle.ts";
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";

const find = (word: string, text: string) =>
  new LineReader(memorySource(new TextEncoder().encode(text))).find(byteSearch([wordNeedle(foldCase(word))]), 0);
const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const WRITERS = [
  (text: string) => JSON.stringify(text),
  (text: string) => JSON.stringify(text).replace(/[^ -~]|[<k]/g, escape).replaceAll("/", "\\/"),
  (text: string) => `"${text.replace(/[^]/g, escape)}"`,
  (text: string) => JSON.stringify(JSON.stringify(text).replace(/[^ -~]/g, escape)),
];

Deno.test("a word is found at any offset, in any case and under any writer's escapes", () => {
  const word = fc.string({ unit: fc.constantFrom(...'akK7_"\\/<éÉİЖжσΣ漢🙂'), minLength: 1, maxLength: 30 });
  const recase = fc.constantFrom<(text: string) => string>(
    String,
    (text) => text.toUpperCase(),
    (text) => text.normalize("NFD"),
  );
  const offset = fc.oneof(fc.nat(30), fc.integer({ min: 66_300, max: 66_540 }));
  fc.assert(
    fc.property(
      word,
      recase,
      fc.constantFrom(...WRITERS),
      offset,
      (word, recase, write, offset) => find(word, " ".repeat(offset) + write(recase(word))) >= offset,
    ),
    { seed: 1, numRuns: 400 },
  );
});

Deno.test("text that only shares parts of a word is passed over", () => {
  assert.equal(find("kubernetes", "kuber netes kubernete ubernetes ".repeat(5000)), -1);
});
