import * as fc from "fast-check";
import assert from "node:assert/strict";
import { patchJson, setTo } from "../../../plumbing/jsonl/walk_json.ts";

const patches = new Map<string, never>([["id", setTo("new") as never], [
  "inner",
  new Map([["id", setTo(0)]]) as never,
]]);

Deno.test("patching the text gives what changing the parsed record gives", () => {
  const record = fc.dictionary(
    fc.constantFrom("id", "inner", "a", '"id"', "\\"),
    fc.oneof(fc.jsonValue(), fc.record({ id: fc.jsonValue() })),
  );
  fc.assert(
    fc.property(record, fc.constantFrom(0, 1, "\t"), (value, indent) => {
      const text = JSON.stringify(value, null, indent), expected = JSON.parse(text);
      if ("id" in expected) expected.id = "new";
      if (expected.inner && Object.hasOwn(expected.inner, "id")) expected.inner.id = 0;
      assert.equal(JSON.stringify(JSON.parse(patchJson(text, patches))), JSON.stringify(expected));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("all other characters stay as they were written", () => {
  const text = String.raw`{ "n" : 1.50 , "id" : "old" , "deep":{"id":"old"}, "s":"\u00e9 \"id\":\\" }`;
  assert.equal(patchJson(text, patches), text.replace('"old"', '"new"'));
});
