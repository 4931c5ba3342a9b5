import * as fc from "fast-check";
import assert from "node:assert/strict";
import { AGENTS, readSession } from "../../../mod.ts";
import { EnvelopePatcher } from "../../../plumbing/fork/envelope_patcher.ts";
import { parseObject } from "../../../plumbing/jsonl/json.ts";
import { patchJson, setTo } from "../../../plumbing/jsonl/walk_json.ts";
import { readRecord } from "../../../plumbing/model/bodies.ts";
import { toBlock } from "../../../plumbing/model/to_block.ts";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";

const ENVELOPE = new Map([["parent", "parent"], ["id", "patched"], [
  "inner",
  new Map([["usage", "patched"], ["model", "learnt"]]),
]]);
const VALUES = { parent: '"p-2"', id: '"new"', usage: '{"tokens":0}' };

Deno.test("a line goes unparsed only if parsing it gives its source's record with the known envelope", () => {
  const body = fc.oneof(fc.jsonValue(), fc.record({ id: fc.string(), usage: fc.nat() }));
  const record = fc.record({
    parent: fc.constantFrom(null, "p-1"),
    body,
    id: fc.jsonValue(),
    inner: fc.record({ model: fc.constantFrom("a", "b"), body, usage: fc.jsonValue() }),
  });
  const damage = fc.option(
    fc.tuple(
      fc.constantFrom("parent", "id", "usage"),
      fc.nat(),
      fc.nat(2),
      fc.constantFrom("", '"', "\\", "}", ",", "1", "\n"),
    ),
    {
      freq: 2,
    },
  );
  let unparsed = 0;
  const property = fc.property(fc.array(fc.tuple(record, damage), { minLength: 4 }), (lines) => {
    const patcher = new EnvelopePatcher(ENVELOPE);
    let latest;
    for (const [value, damaged] of lines) {
      const source = JSON.stringify(value), [spoilt, place, removed, inserted] = damaged ?? [];
      const read = patcher.patch(source, (member) => {
        const sound = VALUES[member], at = place % sound.length;
        return member === spoilt ? sound.slice(0, at) + inserted + sound.slice(at + removed) : sound;
      });
      if (!patcher.isKnown("line", read)) {
        latest = parseObject(read.text);
        patcher.setKnown("line", latest && read);
        continue;
      }
      unparsed++;
      const expected = JSON.parse(source);
      Object.assign(expected, { parent: read.parentId, id: latest.id });
      Object.assign(expected.inner, { usage: latest.inner.usage, model: latest.inner.model });
      assert.deepEqual(JSON.parse(read.text), expected);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  assert.ok(unparsed > 100, `${unparsed} lines went unparsed`);
});

/** Patches that give every `patched` member of an envelope this value. */
function settingAll(envelope, value) {
  const patchOf = (kind) =>
    typeof kind === "object" ? settingAll(kind, value) : kind === "patched" ? setTo(value) : String;
  return new Map([...envelope].map(([name, kind]) => [name, patchOf(kind)]));
}

for (const dialect of DIALECTS) {
  const { format } = AGENTS.find(({ name }) => name === dialect.name) ?? {};
  if (!format?.envelope) continue;
  Deno.test(`${dialect.name}: no description or block depends on a patched member of the envelope`, async () => {
    using home = scratch();
    const session = await readSession(install(home, dialect, workingStory(4)).path);
    const reading = (record) => [format.describe(record), format.parts(record).map((part) => toBlock(part, true))];
    for (const message of session.messages) {
      const record = readRecord(session, message);
      const patched = patchJson(JSON.stringify(record), settingAll(format.envelope, null));
      assert.deepEqual(reading(JSON.parse(patched)), reading(record));
    }
  });
}
