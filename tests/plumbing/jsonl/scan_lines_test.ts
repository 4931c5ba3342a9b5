import assert from "node:assert/strict";
import * as fc from "fast-check";
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";
import { scanLines } from "../../../plumbing/jsonl/scan_lines.ts";

Deno.test("lines are the same whatever the chunk size, line ends and blank lines", () => {
  const text = fc.array(fc.constantFrom("\n", "\r\n", " ", "{}", "é界", "x".repeat(40)), { maxLength: 40 }).map((
    parts,
  ) => parts.join(""));
  fc.assert(
    fc.property(text, fc.boolean(), fc.integer({ min: 1, max: 64 }), (body, bom, chunkBytes) => {
      const bytes = new TextEncoder().encode((bom ? "\ufeff" : "") + body), lines: string[] = [];
      scanLines(memorySource(bytes), (line, offset) => {
        assert.deepEqual(line, bytes.subarray(offset, offset + line.length));
        lines.push(new TextDecoder("utf-8", { ignoreBOM: true }).decode(line));
      }, { chunkBytes });
      assert.deepEqual(lines, body.split(/\r?\n/).filter((line) => line.trim()));
    }),
    { seed: 1, numRuns: 500 },
  );
});
