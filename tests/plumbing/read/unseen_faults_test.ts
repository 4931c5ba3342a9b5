import assert from "node:assert/strict";
import { checkSession, pickRepairs, readSession, type Session } from "../../../mod.ts";
import { fileSource } from "../../../plumbing/jsonl/byte_source.ts";
import { lineNumbers } from "../../../plumbing/read/line_numbers.ts";
import { endInError, installApiDamage, WHOLE } from "../../support/api_damage.ts";
import { claude, codex, copilot, DIALECTS, opencode, opencode1, pi } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, sent, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, compaction, having, install, PIXEL, turn, workingStory } from "../../support/story.ts";

const codes = (session: Session) => [...new Set(checkSession(session).map(({ code }) => code))];
const repair = (session: Session) => forkOf(session, pickRepairs(session));
const said = (session: Session) => [...new Set(sent(session).join().match(/(first|second|third) \w+/g))];
const ofType = (records, type: string) => records.find((record) => record.type === type);
const itemOf = (records, text: string) => having(records.filter(({ type }) => type !== "event_msg"), text).payload;
const nodeOf = (record, type: string) => (record.parts ?? record.content).find((node) => node.type === type);
const nameOf = (dialect) => dialect.label ?? dialect.name;

function edited(path: string, change: (text: string) => string) {
  Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
  return readSession(path);
}

const DAMAGE = [
  ...[codex, pi, copilot].map((dialect) => [dialect, "no header", "missing-header", (all) => all.shift()]),
  [pi, "a line before the header", "missing-header", (all) => all.unshift({ type: "title", title: "Tidy" })],
  [codex, "a line before the header", "missing-header", (all) => all.unshift(all.at(-1))],
  [codex, "a header without a folder", "missing-field", (all) => delete all[0].payload.cwd],
  [codex, "a header with another id", "wrong-id", (all) => all[0].payload.id = crypto.randomUUID()],
  [codex, "content that is no list", "bad-content", (all) => itemOf(all, "first answer").content = "first answer"],
  [pi, "a header without an id", "missing-field", (all) => delete all[0].id],
  [pi, "a block that is null", "missing-field", (all) => having(all, "first answer").message.content.push(null)],
  [
    pi,
    "an entry without its message",
    "missing-field",
    (all) => all.push({ type: "message", id: "e", parentId: all.at(-1).id }),
  ],
  [pi, "an answer without usage", "missing-field", (all) => delete having(all, "first answer").message.usage],
  [pi, "a result as a text", "missing-field", (all) => having(all, "first output").message.content = "first output"],
  [copilot, "a header without a producer", "missing-field", (all) => delete all[0].data.producer],
  [copilot, "a step without an id", "missing-field", (all) => delete ofType(all, "assistant.turn_start").data.turnId],
  [
    copilot,
    "an attachment without a name",
    "missing-field",
    (all) => ofType(all, "user.message").data.attachments = [{ type: "file", path: "/x/a.txt" }],
  ],
  [
    copilot,
    "a result as a text",
    "missing-field",
    (all) => ofType(all, "tool.execution_complete").data.result = "first output",
  ],
  ...[opencode, opencode1].map((dialect) => [
    dialect,
    "arguments as a text",
    "bad-arguments",
    (all) => nodeOf(having(all, "first command"), "tool").state.input = '{"command":"first command"}',
  ]),
];

for (const [dialect, name, code, change] of DAMAGE) {
  Deno.test(`${nameOf(dialect)}: ${name} is found, and mended with nothing lost`, async () => {
    using home = inHome(scratch());
    const session = await readSession(installApiDamage(home, { dialect, change }));
    const errors = checkSession(session).filter(({ severity }) => severity === "error");
    assert.deepEqual(errors.map((fault) => fault.code), [code]);
    const fork = await repair(session);
    assert.deepEqual([codes(fork.session), said(fork.session)], [[], WHOLE]);
  });
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: a record that raw line breaks split is joined, and its lines keep their indices`, async () => {
    using home = inHome(scratch());
    const output = 'top\n\n{\n\t"quoted": 1\n}\nend';
    const { path } = install(home, dialect, [turn("fetch", "fetched", [bash("curl", output)]), turn("more", "done")]);
    const session = await edited(path, (text) => text.replaceAll("top\\n\\n{\\n\\t", "top\n\n{\n\t"));
    const lines = Deno.readTextFileSync(path).split("\n"), last = session.messages.at(-1)!.index;
    assert.equal(last + 1, lines.filter((line) => line.trim()).length);
    assert.deepEqual([codes(session), lineNumbers(session, [last])], [["split-record"], [lines.length - 1]]);
    const fork = await repair(session);
    assert.deepEqual(codes(fork.session), []);
    assert(sent(fork.session).some((text) => text.includes(output)));
  });

  Deno.test(`${dialect.name}: a torn line is not joined to the record after it`, async () => {
    using home = inHome(scratch());
    const { path } = install(home, dialect, [turn("first prompt", "first answer"), turn("second prompt", "ok")]);
    const session = await edited(path, (text) => text.replace("\n", '\n{"type":"mess\n'));
    assert.deepEqual([codes(session), said(session).length], [["unreadable-line"], 3]);
  });
}

for (const dialect of [opencode, opencode1]) {
  Deno.test(`${nameOf(dialect)}: a raw line break in an export loses nothing`, async () => {
    using home = inHome(scratch());
    const path = installApiDamage(home, { dialect, change: () => {} });
    const session = await edited(path, (text) => text.replaceAll("first output", "first output\n\nend"));
    const extents = session.agent.store.document!.extents(fileSource(path)), fork = await repair(session);
    assert.deepEqual([codes(session), extents.length], [["split-record"], session.messages.length]);
    assert.deepEqual([codes(fork.session), said(fork.session)], [[], WHOLE]);
    assert(sent(fork.session).some((text) => text.includes("first output\n\nend")));
  });
}

for (const dialect of [codex, pi]) {
  Deno.test(`${dialect.name}: a call of over 1 MiB is folded by a repair and by a trim`, async () => {
    using home = inHome(scratch());
    const story = [...workingStory(2), turn("go", "gone", [bash(`echo${" ".repeat(1_100_000)}x`, "failed")])];
    const session = await readSession(install(home, dialect, story).path);
    assert.deepEqual(codes(session), ["oversized-call"]);
    for (const fork of [await repair(session), await trimOf(session)]) {
      assert.deepEqual([codes(fork.session), fork.text.length < 100_000], [[], true]);
      assert.match(fork.text, /pare folded/);
    }
  });

  Deno.test(`${dialect.name}: reasoning that a scrubber replaced is dropped`, async () => {
    using home = inHome(scratch());
    const { path } = install(home, dialect, [{ prompt: "hi", responses: [{ thinking: "Hmm.", text: "Hello." }] }]);
    const session = await edited(path, (text) => text.replace(/c2VhbGVk[\w+/=]*/, "[removed]"));
    assert.deepEqual(codes(session), ["scrubbed-thinking"]);
    assert.doesNotMatch((await repair(session)).text, /\[removed\]/);
  });
}

const refusal = (message: string) => `400 ${JSON.stringify({ error: { message } })}`;
const ABOUT_NAME = refusal("messages.3.content.1.toolUse.name failed to satisfy constraint: [a-zA-Z0-9_-]+");

Deno.test("a name that the API refused is mended, although the call also lacks its result", async () => {
  using home = inHome(scratch());
  const change = (all) => {
    having(all, "first command").message.content[0].name = "read file<|x|>";
    having(all, "first output").message.content = "And then?";
    endInError(all, ABOUT_NAME);
  };
  const fork = await repair(await readSession(installApiDamage(home, { dialect: claude, change })));
  assert.deepEqual([codes(fork.session), /"name":"read"/.test(fork.text)], [[], true]);
});

Deno.test("a refusal that names one thing is not explained by an error in another", async () => {
  using home = inHome(scratch());
  const change = (all) => {
    having(all, "first output").message.content = "And then?";
    endInError(all, ABOUT_NAME);
  };
  const session = await readSession(installApiDamage(home, { dialect: claude, change }));
  assert.deepEqual(codes(session), ["unanswered-call", "unexplained-refusal"]);
});

const image = (bytes = 0) => ({
  type: "image",
  source: { type: "base64", media_type: "image/png", data: btoa(atob(PIXEL) + "\0".repeat(bytes)) },
});

for (
  const [name, model, images, expected] of [
    ["an image of 6 MB passes", "claude-opus-4-6", [image(4.6e6)], []],
    ["an image of 11 MB is too large", "claude-opus-4-6", [image(8.5e6)], ["oversized-image"]],
    ["Bedrock takes no image of 6 MB", "us.anthropic.claude-opus-4-6-v1", [image(4.6e6)], ["oversized-image"]],
    ["a large window takes 150 images", "claude-opus-4-6", Array(150).fill(image()), []],
    ["a window of 200k takes 100 images", "claude-haiku-4-5", Array(150).fill(image()), ["oversized-request"]],
    ["the SDK's newer fields are known", "claude-opus-4-6", [{ ...image(), transformations: {} }], []],
  ]
) {
  Deno.test(name, async () => {
    using home = inHome(scratch());
    const change = (all) => {
      having(all, "second prompt").message.content.push(...images);
      for (const { message } of all) if (message?.model) message.model = model;
    };
    assert.deepEqual(codes(await readSession(installApiDamage(home, { dialect: claude, change }))), expected);
  });
}

for (const firstKeptEntryId of ["", "__none__"]) {
  Deno.test(`a Pi extension's compaction that names "${firstKeptEntryId}" keeps nothing, on purpose`, async () => {
    using home = inHome(scratch());
    const change = (all) => void Object.assign(ofType(all, "compaction"), { firstKeptEntryId, fromHook: true });
    const story = [turn("first prompt", "first answer"), compaction("Summary", true), ...workingStory(3)];
    const session = await readSession(install(home, pi, story, { change }).path);
    assert.deepEqual([codes(session), said((await trimOf(session)).session)], [[], []]);
  });
}

Deno.test("an export of OpenCode 1.x is read in the order of its times, as the client does", async () => {
  using home = inHome(scratch());
  const change = (all) => all.push(...all.splice(1, 3));
  const session = await readSession(installApiDamage(home, { dialect: opencode1, change }));
  assert.deepEqual([said(session), said((await forkOf(session, [indexOf(session, "third prompt")])).session)], [
    WHOLE,
    WHOLE.slice(0, -2),
  ]);
});

Deno.test("Codex's lock counts only while a process holds it", async () => {
  using home = inHome(scratch());
  const session = await readSession(install(home, codex, workingStory(1)).path), { client } = session.agent;
  using lock = Deno.openSync(home.write(`.codex/thread-writer-locks/${session.id}.lock`, ""), { write: true });
  assert.equal(client.signOfUse!(session), undefined);
  lock.lockSync(true);
  assert.match(client.signOfUse!(session)!, /open in Codex/);
});
