import assert from "node:assert/strict";
import { checkSession, contextTokens, lsBlocks, pickStale, readSession, type Session } from "../../../../mod.ts";
import { fileSource } from "../../../../plumbing/jsonl/byte_source.ts";
import { isLog } from "../../../../plumbing/log/find_logs.ts";
import { blockText } from "../../../../plumbing/model/bodies.ts";
import { threadSteps } from "../../../../plumbing/model/steps.ts";
import { opencode, opencode1 } from "../../../support/dialects/opencode.ts";
import { forkOf, indexOf, inHome, repairOf, sent, trimOf } from "../../../support/forks.ts";
import { pare, pareJson, succeeded } from "../../../support/run_pare.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import {
  bash,
  compaction,
  type Dialect,
  having,
  install,
  listing,
  readRecords,
  type Story,
  turn,
  workingStory,
} from "../../../support/story.ts";

const THREE = [turn("one", "first"), turn("two", "second", [bash("make", "made")]), turn("three", "third")];
const THINKING = [{
  prompt: "one",
  responses: [{ thinking: "Hmm.", steps: [bash("make", "made")] }, { text: "first" }],
}];

const infoOf = (record) => record.info ?? record;
const blockOf = (session: Session, kind: string) => [...lsBlocks(session)].find((block) => block.kind === kind)!;

function test(
  dialect: Dialect,
  name: string,
  story: Story,
  change,
  check: (session: Session, home: Scratch) => unknown,
) {
  Deno.test(`${dialect.label ?? dialect.name}: ${name}`, async () => {
    using home = inHome(scratch());
    await check(await readSession(install(home, dialect, story, { change }).path), home);
  });
}

for (const dialect of [opencode, opencode1]) {
  test(
    dialect,
    "a fork is an export beside its source, and shares no id with it",
    THREE,
    undefined,
    async (session) => {
      const { path, text, record } = await forkOf(session, [indexOf(session, "second")]);
      assert.equal(path, session.path.replace(session.id, record.new_session_id!));
      assert.deepEqual(Object.keys(JSON.parse(text)), ["info", "messages"]);
      const sourceIds = Deno.readTextFileSync(session.path).match(/"(msg|prt)_\w+"/g)!;
      assert.deepEqual(sourceIds.filter((id) => text.includes(id)), []);
      assert.match(record.warnings.join(), /opencode session import FILE/);
    },
  );

  const staged = (records) => void (records[0].revert = { messageID: infoOf(having(records, '"three"')).id });
  test(dialect, "a staged revert's turns are not sent, and are in no fork", THREE, staged, async (session) => {
    assert.doesNotMatch(sent(session).join(), /three|third/);
    assert.doesNotMatch((await forkOf(session, [indexOf(session, "first")])).text, /three|third|revert/);
  });

  const compacted = [...THREE.slice(0, 2), compaction("So far.", true), THREE[2]];
  test(
    dialect,
    "a compaction goes on keeping its turn when the prompt of that is cut",
    compacted,
    undefined,
    async (s) => {
      assert.deepEqual(sent(s).map((text) => text.slice(0, 3)), [
        "So ",
        "two",
        sent(s)[2].slice(0, 3),
        "sec",
        "thr",
        "thi",
      ]);
      const fork = await forkOf(s, [indexOf(s, "two")], "pair");
      assert.deepEqual(sent(fork.session), sent(s).toSpliced(1, 1));
    },
  );

  const bulky = [turn("one", "first", [bash("make", listing("secretRows"))])];
  test(dialect, "a stubbed result leaves no second copy", bulky, undefined, async (session) => {
    const { text } = await forkOf(session, [{ ...blockOf(session, "result"), op: "stub" }]);
    assert.doesNotMatch(text, /secretRows/);
  });

  const running = (records) => {
    const step = having(records, '"make"'), call = (step.content ?? step.parts).find(({ type }) => type === "tool");
    call.state = { status: "running", input: call.state.input, metadata: {}, time: { start: 1 } };
  };
  test(dialect, "a call that was left running is answered by repair", THREE, running, async (session) => {
    assert.deepEqual(checkSession(session).map(({ code }) => code), ["unanswered-call"]);
    assert.deepEqual(checkSession((await repairOf(session)).session), []);
  });

  const twice = [turn("one", "first", [bash("make", "made"), bash("make test", "passed")])];
  const reused = (records) => {
    const calls = records.flatMap((record) => record.content ?? record.parts ?? []).filter(({ state }) => state);
    for (const call of calls) call["callID" in call ? "callID" : "id"] = "call_0";
  };
  test(dialect, "two calls with one id each get their own", twice, reused, async (session) => {
    assert.deepEqual(checkSession(session).map(({ code }) => code), ["repeated-call"]);
    const fork = (await repairOf(session)).session;
    assert.deepEqual([checkSession(fork), sent(fork)], [[], sent(session)]);
  });

  const refused = (records) => {
    const step = having(records, "third"), message = "messages.2: unexpected field";
    if (step.info) Object.assign(step, { parts: [] }).info.error = { data: { message, statusCode: 400 } };
    else Object.assign(step, { content: [], error: { message, status: 400 } });
  };
  test(dialect, "what the API said in refusing the last request is a fault", THREE, refused, (session) => {
    assert.match(checkSession(session).map(({ message }) => message).join(), /400 messages.2: unexpected field/);
  });

  test(dialect, "an export reads the same with any spacing", THREE, undefined, async (session, home) => {
    const text = Deno.readTextFileSync(session.path), value = { ...JSON.parse(text), more: [{ "}": "]" }] };
    for (const spelling of [`\ufeff\n${text.replaceAll("\n", "\r\n")}`, JSON.stringify(value)]) {
      const other = await readSession(home.write("other.json", spelling));
      assert.deepEqual([sent(other), other.messages.length, checkSession(other)], [
        sent(session),
        session.messages.length,
        [],
      ]);
    }
  });

  test(
    dialect,
    "an export reads the same with its messages before its info",
    THREE,
    undefined,
    async (session, home) => {
      const { info, messages } = JSON.parse(Deno.readTextFileSync(session.path));
      for (const indent of [0, 2]) {
        const text = JSON.stringify({ messages, more: { info: {} }, info }, null, indent);
        const other = await readSession(home.write("other.json", text));
        assert.deepEqual([other.id, sent(other), checkSession(other)], [session.id, sent(session), []]);
        const file = Deno.readFileSync(other.path),
          extents = other.agent.store.document!.extents(fileSource(other.path));
        const inFile = ({ offset, length }) =>
          JSON.parse(new TextDecoder().decode(file.subarray(offset, offset + length)));
        assert.deepEqual(extents.map(inFile), [info, ...messages]);
      }
      const chat = home.write("chat.json", JSON.stringify({ messages: [{ role: "user", content: "Hello" }] }));
      await assert.rejects(readSession(chat), /not a session in any known format/);
    },
  );

  test(dialect, "an export that a pipe cut short is repaired", THREE, undefined, async (session, home) => {
    const text = Deno.readTextFileSync(session.path), inside = text.indexOf("third");
    for (const end of [inside, text.lastIndexOf("\n    {", inside)]) {
      const torn = await readSession(home.write("torn.json", text.slice(0, end)));
      assert.deepEqual(checkSession(torn).map(({ code }) => code), ["unreadable-line"]);
      assert.deepEqual(sent((await repairOf(torn)).session), sent(session).slice(0, -1));
    }
  });

  test(
    dialect,
    "a trim in place keeps the ids, can be recalled, and is rolled back",
    workingStory(4),
    undefined,
    async (session, home) => {
      const { path, id, messages } = session, before = Deno.readTextFileSync(path);
      const { snapshot } = await pareJson(["trim", path, "--keep", "1", "--in-place"], { home });
      const ids = readRecords(path).map((record) => infoOf(record).id);
      assert.deepEqual([ids[0], ids[1], ids.at(-1), new Set(ids).size], [
        id,
        messages[1].id,
        messages.at(-1)!.id,
        ids.length,
      ]);
      const [range] = /\d{6}:\d+-\d+/.exec(Deno.readTextFileSync(path))!;
      assert.match(succeeded(await pare(["recall", range], { home })), /checkRows0/);
      succeeded(await pare(["rollback", snapshot], { home }));
      assert.equal(Deno.readTextFileSync(path), before);
    },
  );
}

const withItemIds2 = (records) => {
  const step = having(records, "Hmm.");
  step.model.id = "gpt-5.5";
  step.content[0].native = { itemId: "rs_1", reasoningEncryptedContent: "c2VhbGVk".repeat(200) };
  step.content[1].native = { itemId: "fc_1" };
};
const withItemIds1 = (records) => {
  const step = having(records, "Hmm.");
  step.info.modelID = "gpt-5.5";
  step.parts[1].metadata = { openai: { itemId: "rs_1", reasoningEncryptedContent: "c2VhbGVk".repeat(200) } };
  step.parts[2].metadata = { openai: { itemId: "fc_1" } };
};
for (const [dialect, change] of [[opencode, withItemIds2], [opencode1, withItemIds1]] as const) {
  test(dialect, "a call loses its item id with the reasoning that led to it", THINKING, change, async (session) => {
    const { text } = await forkOf(session, [{ ...blockOf(session, "thinking"), op: "drop" }]);
    assert.match(text, /"make"/);
    assert.doesNotMatch(text, /rs_1|fc_1/);
  });
}

const dangling = (records) => void (having(records, "So far.").metadata.keepID = "msg_gone");
test(
  opencode,
  "a compaction that keeps a missing message is a fault",
  [THREE[0], compaction("So far.", true), THREE[2]],
  dangling,
  async (session) => {
    assert.deepEqual(checkSession(session).map(({ code }) => code), ["missing-kept-line"]);
    assert.deepEqual(checkSession((await repairOf(session)).session), []);
  },
);

const unfinished = (records) => void delete having(records, "third").time.completed;
test(opencode, "a step that is still being written is in no fork", THREE, unfinished, async (session) => {
  assert.doesNotMatch((await forkOf(session, [indexOf(session, "first")])).text, /third/);
});

const typedCommand = (records) => {
  const time = { created: 1 }, output = { output: "typed-output" };
  const shell = { id: "msg_a", type: "shell", time, shellID: "sh_1", output, metadata: { background: true } };
  const metadata = { source: "shell", shellID: "sh_1" };
  records.splice(3, 0, shell, { id: "msg_b", type: "synthetic", time, text: "typed-output", metadata });
};
test(opencode, "the output of a ! command goes from both of its messages", THREE, typedCommand, async (session) => {
  assert.doesNotMatch((await forkOf(session, [{ ...blockOf(session, "injected"), op: "stub" }])).text, /typed-output/);
});

const withDiffs = (records) => void (having(records, '"two"').info.summary = { diffs: [{ patch: "+made" }] });
test(opencode1, "a prompt loses the diffs of its turn with a step", THREE, withDiffs, async (session) => {
  assert.doesNotMatch((await forkOf(session, [blockOf(session, "call").index], "pair")).text, /made/);
});

const pruned = (records) => void (having(records, "bulk").parts[1].state.time.compacted = 1);
test(
  opencode1,
  "an output that the client has pruned costs nothing",
  [turn("one", "first", [bash("make", listing("bulk"))])],
  pruned,
  (session) => {
    assert.ok(contextTokens(session, session.thread) < 150);
  },
);

const failed = (records) => void (having(records, "second").info.error = { name: "APIError" });
test(opencode1, "a step that failed is not sent", THREE, failed, (session) => {
  assert.doesNotMatch(sent(session).join(), /second/);
});

test(
  opencode1,
  "a fork's times and ids sort as its lines do, and each step names its prompt",
  workingStory(4),
  undefined,
  async (session, home) => {
    for (const flags of [[], ["--in-place"]]) {
      const [, ...messages] = readRecords(
        (await pareJson(["trim", session.path, "--keep", "1", ...flags], { home })).new_path,
      );
      const order = messages.map(({ info }) => `${info.time.created} ${info.id}`);
      assert.deepEqual(order, order.toSorted());
      for (const [at, { info, parts }] of messages.entries()) {
        assert.deepEqual(parts.map(({ id }) => id), parts.map(({ id }) => id).sort());
        const prompt = messages.slice(0, at).findLast(({ info }) => info.role === "user");
        if (info.role === "assistant") assert.equal(info.parentID, prompt.info.id);
      }
    }
  },
);

Deno.test("2.x: a log among the messages that a compaction keeps is short enough to be sent whole", async () => {
  using home = inHome(scratch());
  const responses = Array.from({ length: 30 }, (_, n) => ({
    text: `Now for remark ${n}, which says why this part has to be built before the next one.`,
    steps: [bash(`make part${n}`, listing(`rows${n}`))],
  }));
  const work = (prompt: string) => ({ prompt, responses: [...responses, { text: "done" }] });
  const story = [THREE[0], work("kept"), compaction("Summary", true), work("later")];
  const { session } = await trimOf(await readSession(install(home, opencode, story).path), { keep: 0 });
  const logs = threadSteps(session).filter(isLog).map(({ outputs }) => blockText(session, outputs[0]));
  const later = logs.pop()!;
  assert(later.length > 1250 && logs.length > 1 && logs.every(({ length }) => length <= 1250));
  assert.equal(logs.join().match(/remark \d+/g)!.length, responses.length);
  assert.deepEqual(pickStale(session, { keep: 0 }), []);
});
