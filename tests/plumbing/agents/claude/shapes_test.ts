// Each expectation here is what the real client sends for a file of that shape.
import assert from "node:assert/strict";
import { checkSession, readSession } from "../../../../mod.ts";
import { forkOf, indexOf, inHome, repairOf, sent, trimOf } from "../../../support/forks.ts";
import { scratch } from "../../../support/scratch.ts";

const line = (type: string, uuid: string, parentUuid: string | null, fields = {}) => ({
  type,
  uuid,
  parentUuid,
  ...fields,
});
const user = (id: string, parent: string | null, content: unknown = id, fields = {}) =>
  line("user", id, parent, { message: { role: "user", content }, ...fields });
const reply = (id: string, parent: string, content: unknown[] = [text(id)]) =>
  line("assistant", id, parent, { message: { id, role: "assistant", model: "claude-opus-4-6", content } });
const text = (text: string) => ({ type: "text", text });
const thinking = { type: "thinking", thinking: "pondering", signature: "c2ln".repeat(80) };
const call = { type: "tool_use", id: "t", name: "Bash", input: { command: "ls" } };
const result = { type: "tool_result", tool_use_id: "t", content: "listed" };
const turn = (n: number, parent: string | null) => [user(`p${n}`, parent), reply(`a${n}`, `p${n}`)];
const pointer = (leafUuid: string) => ({ type: "last-prompt", leafUuid, explicit: true });
const compaction = (compactMetadata = {}) => [
  line("system", "b", null, { subtype: "compact_boundary", compactMetadata }),
  user("summary", "b", "summary", { isCompactSummary: true }),
];
const keeping = (...uuids: string[]) => compaction({ preservedMessages: { anchorUuid: "summary", uuids } });
const codes = (session) => checkSession(session).map(({ code }) => code);
const flat = (session) => forkOf(session, [{ index: 0, op: "flatten" }]);

const TWO = [...turn(1, null), ...turn(2, "a1")], THREE = [...TWO, ...turn(3, "a2")];
const ALL = ["p1", "a1", "p2", "a2", "p3", "a3"];

function test(name: string, records: object[], check: (session) => Promise<void> | void) {
  Deno.test(name, async () => {
    using home = inHome(scratch());
    const path = `${home.path}/${crypto.randomUUID()}.jsonl`;
    Deno.writeTextFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    await check(await readSession(path));
  });
}

test("a line that is written again at the end does not end the conversation", [...THREE, THREE[2]], async (session) => {
  assert.deepEqual(sent((await flat(session)).session), ALL);
  assert.deepEqual(sent((await forkOf(session, [2])).session), ["p1", "a1", "p3", "a3"]);
  assert.match((await forkOf(session, [0])).text, /"leafUuid":"a3"/);
});

test(
  "late progress of an old call does not end the conversation",
  [...THREE, line("progress", "g", "a1")],
  (session) => assert.deepEqual(sent(session), ALL),
);

test(
  "a compaction that is written twice keeps what followed it",
  [
    ...TWO,
    ...compaction(),
    ...turn(3, "summary"),
    ...compaction(),
  ],
  async (session) =>
    assert.deepEqual([sent((await flat(session)).session), codes(session)], [["summary", "p3", "a3"], []]),
);

test(
  "a compaction on an abandoned branch hides nothing",
  [...TWO, ...compaction(), ...turn(3, "a2")],
  (session) => assert.deepEqual([sent(session), codes(session)], [ALL, []]),
);

test("a summary that starts a chain of its own is no broken link", [
  ...TWO,
  user("summary", null, "summary", { isCompactSummary: true }),
  ...turn(3, "summary"),
], (session) => assert.deepEqual([sent(session), codes(session)], [["summary", "p3", "a3"], []]));

test("a preserved turn that was rewound stays away", [
  ...TWO,
  ...keeping("p1", "a1", "p2", "a2"),
  ...turn(3, "a1"),
], async (session) => {
  assert.deepEqual(sent(session), ["summary", "p1", "a1", "p3", "a3"]);
  assert.deepEqual(sent((await forkOf(session, [indexOf(session, "p3")])).session), ["summary", "p1", "a1"]);
});

test("repair keeps the rest of a preserved segment with a hole in it", [
  ...THREE.filter(({ uuid }) => uuid !== "a2"),
  ...compaction({ preservedSegment: { headUuid: "p2", anchorUuid: "summary", tailUuid: "a3" } }),
], async (session) => {
  const fork = await repairOf(session);
  assert.deepEqual([sent(fork.session), codes(fork.session)], [["summary", "p2", "p3", "a3"], []]);
});

test(
  "a note after a summary takes the thinking of the preserved lines",
  [
    user("p1", null),
    reply("a1", "p1", [thinking, text("a1")]),
    ...keeping("p1", "a1"),
  ],
  async (session) =>
    assert.doesNotMatch((await forkOf(session, [{ index: 3, op: "note", text: "hi" }])).text, /pondering/),
);

test("words that share a line with a result go with its turn", [
  user("p1", null),
  reply("c", "p1", [call]),
  user("r", "c", [result, text("and this")]),
  reply("a1", "r"),
  ...turn(2, "a1"),
], async (session) => assert.deepEqual(sent((await forkOf(session, [0])).session), ["p2", "a2"]));

test("a response that ends in thinking is named and mended", [
  user("p1", null),
  reply("a1", "p1", [text("a1"), thinking]),
  ...turn(2, "a1"),
], async (session) => {
  assert.deepEqual(codes(session), ["dangling-thinking"]);
  assert.deepEqual(sent((await repairOf(session)).session), ["p1", "a1", "p2", "a2"]);
});

test(
  "repair leaves the branch that a stale pointer chose",
  [...TWO, pointer("a2"), ...turn(3, "a1")],
  async (session) => assert.deepEqual(sent((await repairOf(session)).session), ["p1", "a1", "p3", "a3"]),
);

test("repair brings back a tail that ends in a running call, and keeps thinking that is still valid", [
  user("p1", null),
  reply("a1", "p1", [thinking, text("a1")]),
  user("p2", "a1"),
  reply("c", "p2", [call]),
  pointer("a1"),
], async (session) => {
  const fork = await repairOf(session);
  assert.equal(fork.session.thread.length, 4);
  assert.match(fork.text, /pondering/);
});

test("thinking that a repair brings back goes if the history before it changed", [
  user("p1", null, [text(""), text("p1")]),
  reply("a1", "p1"),
  user("p2", "a1"),
  reply("a2", "p2", [thinking, text("a2")]),
  pointer("a1"),
], async (session) => assert.deepEqual(sent((await repairOf(session)).session), ["p1", "a1", "p2", "a2"]));

test("a queued prompt stays behind its turn's prompt when the steps between them go", [
  user("p1", null),
  reply("c", "p1", [call]),
  user("r", "c", [{ ...result, content: "listed\n".repeat(500) }]),
  line("attachment", "q", "r", { attachment: { type: "queued_command", prompt: "queued" } }),
  reply("a1", "q"),
], async (session) => {
  const before = ({ session: { thread } }) => thread[thread.findIndex(({ id }) => id === "q") - 1];
  // The client moves an attachment up to the last result or assistant line, even one that it does not send.
  const cut = await forkOf(session, [1], "pair");
  assert.deepEqual([before(cut).role, before(cut).facts.kind, cut.session.turns.length], ["assistant", "silent", 1]);
  assert.equal(before(await trimOf(session, { keep: 0 })).blocks[0].use, "log");
});

test("a result that a mod's compaction copied follows the copy of its call", [
  user("p1", null),
  reply("call", "p1", [call]),
  user("result", "call", [result]),
  reply("a1", "result"),
  ...turn(2, "a1"),
  compaction()[0],
  user("p1 again", "b", "p1", { copyOf: "p1" }),
  { ...reply("call", "p1 again", [call]), uuid: "call again", copyOf: "call" },
  user("result again", "call", [result], { copyOf: "result" }),
  ...turn(3, "result again"),
], async (session) => {
  const whole = ["p1", "[Bash] command: ls", "listed", "p3", "a3"];
  assert.deepEqual([codes(session), sent(session)], [[], whole]);
  const fork = await forkOf(session, [indexOf(session, "p3")]);
  assert.deepEqual(sent(fork.session), whole.slice(0, 3));
  assert.match(fork.text, /"uuid":"result again","parentUuid":"call again"/);
  // Cutting the original takes the copy, which is what is sent.
  assert.deepEqual(sent((await forkOf(session, [2], "pair")).session), ["p1", "p3", "a3"]);
  assert.doesNotMatch((await forkOf(session, [0], "pair")).text, /"content":"p1"/);
});
