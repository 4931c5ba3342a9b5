import * as fc from "fast-check";
import { deepEqual, rejects } from "node:assert/strict";
import { fileSource, memorySource } from "../../../plumbing/jsonl/byte_source.ts";
import { countTokens } from "../../../plumbing/tokens/count_tokens.ts";
import { startLineCounter } from "../../../plumbing/tokens/line_counter.ts";
import { scratch } from "../../support/scratch.ts";

const utf8 = (text: string) => new TextEncoder().encode(text);
const counts = (lines: string[]) => Int32Array.from(lines, (line) => countTokens(utf8(line)));
/** Large enough for a second thread, with some lines that reach across several shares. */
const LARGE = Array.from(
  { length: 9000 },
  (_, i) => `{"n":${i},"t":"${"so on ".repeat(i % 4400 ? i % 300 : 400_000)}"}`,
);

Deno.test("a BOM, line ends and blank lines are not counted", async () => {
  const source = memorySource(utf8('\ufeff{"a":1}\r\n\r\n \t\n {"b": 2} \n\n{"torn'));
  deepEqual(await startLineCounter(source).finish(), counts(['{"a":1}', ' {"b": 2} ', '{"torn']));
  deepEqual(await startLineCounter(memorySource(utf8(""))).finish(), counts([]));
});

Deno.test("each line is counted once, wherever a share begins", async () => {
  const length = fc.oneof(
    fc.integer({ min: 1, max: 4 }),
    fc.integer({ min: 32_764, max: 32_770 }),
    fc.constant(99_999),
  );
  const property = fc.asyncProperty(fc.array(length), fc.constantFrom("\n", "\r\n", "\n\n"), async (lengths, end) => {
    const lines = lengths.map((length) => "x".padEnd(length, " y"));
    deepEqual(await startLineCounter(memorySource(utf8(lines.join(end)))).finish(), counts(lines));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

Deno.test("two threads count a large file in order, and leave out what is appended meanwhile", async () => {
  using home = scratch();
  const counter = startLineCounter(fileSource(home.write("s.jsonl", LARGE.join("\n"))));
  home.write("s.jsonl", " more\n{}\n", { append: true });
  const expected = counts(LARGE);
  deepEqual(await counter.finish(), expected);
});

Deno.test("a file that is cut short fails with the reader's own error", async () => {
  using home = scratch();
  const source = fileSource(home.write("s.jsonl", LARGE.join("\n")));
  home.write("s.jsonl", "{}\n");
  using counter = startLineCounter(source);
  await rejects(counter.finish(), { code: "source-changed" });
});
