// Each way of holding the index in less memory, against the plain way.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readSession } from "../../../mod.ts";
import { MessagesById } from "../../../plumbing/agents/shared/messages_by_id.ts";
import { readParts } from "../../../plumbing/model/bodies.ts";
import { orphanIndices, stepsOf } from "../../../plumbing/model/steps.ts";
import { toBlock, wideBlock } from "../../../plumbing/model/to_block.ts";
import { shareWithEarlier, shareWithOrigin } from "../../../plumbing/read/share_values.ts";
import { ALL_DIALECTS } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { stories } from "../../support/stories.ts";
import { install } from "../../support/story.ts";

const RUNS = { seed: 20270102, numRuns: 300 };

Deno.test("messages are found by id as a Map finds them", () => {
  const ids = fc.array(fc.option(fc.stringMatching(/^[a-d]{0,3}$/)), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(ids, ids, (given, asked) => {
      const messages = given.map((id, index) => ({ id, index })), named = messages.filter(({ id }) => id !== null);
      const table = new MessagesById(messages), map = new Map(named.map((message) => [message.id, message]));
      assert.deepEqual([table.size, table.hasRepeats], [map.size, map.size < named.length]);
      for (const id of [...given, ...asked]) assert.equal(table.get(id ?? ""), map.get(id ?? ""));
    }),
    RUNS,
  );
});

Deno.test("the orphans are the outputs of the steps that have no call", () => {
  const block = fc.record({
    kind: fc.constantFrom("call", "result", "image"),
    callId: fc.constantFrom("a", "b", "c", undefined),
  });
  const line = fc.record({ role: fc.constantFrom("user", "assistant"), blocks: fc.array(block, { maxLength: 3 }) });
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const messages = lines.map((line, index) => ({ ...line, index }));
      const outputs = stepsOf(messages).filter(({ call }) => !call).flatMap(({ outputs }) => outputs);
      const indices = outputs.filter(({ block }) => block.callId !== undefined).map(({ message }) => message.index);
      assert.deepEqual(orphanIndices(messages), [...new Set(indices)].sort((a, b) => a - b));
    }),
    RUNS,
  );
});

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: narrow blocks and shared values change nothing that a message says`, async () => {
    for (const story of await fc.sample(stories, { ...RUNS, numRuns: 8 })) {
      using home = scratch();
      const session = await readSession(install(home, dialect, story).path), before = JSON.stringify(session.messages);
      for (const part of session.messages.flatMap((message) => readParts(session, message))) {
        assert.deepEqual(definedFields(toBlock(part, true)), definedFields(wideBlock(part, true)));
      }
      for (const message of session.messages) {
        shareWithEarlier(message, session.messages.slice(0, message.index));
        for (const other of session.messages) shareWithOrigin(message, other);
      }
      assert.deepEqual(JSON.parse(JSON.stringify(session.messages)), JSON.parse(before));
    }
  });
}

function definedFields(block: object): object {
  return Object.fromEntries(Object.entries(block).filter(([, value]) => value !== undefined));
}
