import assert from "node:assert/strict";
import { checkSession, lsTurns, readSession } from "../../../../mod.ts";
import { claude } from "../../../support/dialects/claude.ts";
import { forkOf, indexOf, inHome, sent, trimOf } from "../../../support/forks.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import { bash, having, install, listing, readRecords, type Story, turn, workingStory } from "../../../support/story.ts";

/** Puts a line into the chain after the one that has `text`. */
function insert(records, text: string, fields: object) {
  const parent = having(records, text), { sessionId, timestamp } = parent, uuid = crypto.randomUUID();
  for (const record of records) if (record.parentUuid === parent.uuid) record.parentUuid = uuid;
  records.splice(records.indexOf(parent) + 1, 0, { parentUuid: parent.uuid, uuid, sessionId, timestamp, ...fields });
}

const user = (content: string, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const attachment = (data: object) => ({ type: "attachment", attachment: data });
const rename = (records, target: string, name: string, input: object) =>
  Object.assign(having(records, `"${target}"`).message.content[0], { name, input });

function test(
  name: string,
  story: Story,
  change: (records) => unknown[] | void,
  check: (session, home: Scratch) => Promise<void> | void,
) {
  Deno.test(name, async () => {
    using home = inHome(scratch());
    await check(await readSession(install(home, claude, story, { change }).path), home);
  });
}

const THREE = [turn("one", "first"), turn("two", "second"), turn("three", "third")];

test("a rewound turn is not live, and does not come back when the turn that replaced it goes", THREE, (records) => {
  having(records, '"three"').parentUuid = having(records, "first").uuid;
}, async (session) => {
  assert.deepEqual(sent(session), ["one", "first", "three", "third"]);
  const fork = await forkOf(session, [indexOf(session, "three")]);
  assert.deepEqual(sent(fork.session), ["one", "first"]);
  assert.deepEqual(fork.record.also_removed.map(({ reason }) => reason), ["dead-branch", "dead-branch"]);
});

test("a rewind to before the first prompt is no fault", THREE, (records) => {
  having(records, '"three"').parentUuid = null;
  records.splice(5, 0, { type: "last-prompt", leafUuid: "00000000-0000-0000-0000-000000000000", explicit: true });
}, (session) => assert.deepEqual([sent(session), checkSession(session)], [["three", "third"], []]));

test("parallel calls stay live when the one on the path is cut", [
  turn("go", "done", [[bash("a", "out a"), bash("b", "out b"), bash("c", "out c")]]),
], (records) => {
  having(records, "done").parentUuid = having(records, "out a").uuid;
}, async (session) => {
  const fork = await forkOf(session, [indexOf(session, "out a")], "pair");
  assert.deepEqual(sent(fork.session), ["go", "[Bash] command: b", "[Bash] command: c", "out b", "out c", "done"]);
});

test("a result that was written before its call still goes with it", workingStory(4), (records) => {
  [records[1], records[2]] = [records[2], records[1]];
}, async (session) => assert.doesNotMatch((await trimOf(session)).text, /total30 = readRows0\(/));

test("cutting the first prompt leaves a conversation that the user opens", THREE, () => {}, async (session) => {
  const fork = await forkOf(session, [0], "pair");
  assert.deepEqual(fork.session.thread.slice(0, 2).map(({ role }) => role), ["user", "assistant"]);
  assert.doesNotMatch(fork.text, /"one"/);
});

test("a slash command is a prompt only if it starts work, and a queued prompt joins its turn", THREE, (records) => {
  const command = (name: string) => `<command-name>/${name}</command-name>\n<command-args>now</command-args>`;
  having(records, '"two"').message.content = command("review");
  insert(records, "first", user(command("model")));
  insert(records, '"three"', attachment({ type: "queued_command", commandMode: "prompt", prompt: "and this" }));
}, async (session) => {
  assert.deepEqual((await lsTurns(session)).map(({ preview, msg_count }) => [preview, msg_count]), [["one", 2], [
    "/review now",
    2,
  ], ["three", 3]]);
});

test("a line that an edit does not touch keeps its bytes, but for the session's id and the usage", [
  ...THREE,
  turn("four", "fourth", [bash("x", "y")]),
], (records) => {
  rename(records, "x", "Log", { sessionId: records[0].sessionId, usage: { input_tokens: 7 } });
  return [{ type: "of-the-future", kept: true }, ...records];
}, async (session) => {
  Deno.writeTextFileSync(
    session.path,
    Deno.readTextFileSync(session.path).replaceAll(',"', ', "').replace("fourth", "\\u0066ourth"),
  );
  const source = Deno.readTextFileSync(session.path).split("\n"),
    fork = await forkOf(await readSession(session.path), [3]);
  for (const line of [source[0], ...source.slice(7, -1)]) {
    const expected = line.replace(`"sessionId":"${session.id}", "version`, `"sessionId":"${fork.session.id}", "version`)
      .replace(
        '"input_tokens":3, "cache_read_input_tokens":997, "output_tokens":20',
        '"input_tokens":0, "cache_read_input_tokens":0, "output_tokens":0',
      );
    assert(fork.text.split("\n").includes(expected), expected);
  }
});

test(
  "thinking stays before the first change and goes after it",
  [0, 1, 2].map((n) => ({ prompt: `prompt ${n}`, responses: [{ thinking: `thought ${n}`, text: "done" }] })),
  () => {},
  async (session) => {
    const { text } = await forkOf(session, [indexOf(session, "prompt 1")]);
    assert.deepEqual(text.match(/thought \d/g), ["thought 0"]);
  },
);

test("no second copy of a removed turn stays", [
  THREE[0],
  turn("use SECRET_41", "used", [bash("echo SECRET_41", "SECRET_41")]),
  THREE[2],
], (records) => [
  { type: "queue-operation", operation: "enqueue", content: "use SECRET_41" },
  ...records,
  { type: "api-request-blob", message: { role: "user", content: "use SECRET_41" } },
  { type: "call-started", input: { command: "echo SECRET_41" } },
  { type: "last-prompt", lastPrompt: "use SECRET_41" },
  { type: "ai-title", aiTitle: "About SECRET_41" },
], async (session) => assert.doesNotMatch((await forkOf(session, [indexOf(session, "used")])).text, /SECRET/));

test(
  "a fork gets its own backups, tasks and subagents, but not the subagent of a removed call",
  [turn("one", "first", [bash("a", "A")]), turn("two", "second", [bash("b", "B")])],
  () => {},
  async (session, home) => {
    const project = claude.path({ cwd: home.path, id: "ID" } as never).replace("/ID.jsonl", "");
    const calls = session.thread.flatMap(({ blocks }) => blocks).filter(({ kind }) => kind === "call");
    for (const [n, { callId }] of calls.entries()) {
      home.write(`${project}/${session.id}/subagents/agent-a${n}.jsonl`, "{}\n");
      home.write(`${project}/${session.id}/subagents/agent-a${n}.meta.json`, JSON.stringify({ toolUseId: callId }));
    }
    for (const file of [`file-history/${session.id}/ab12@v1`, `tasks/${session.id}/1.json`]) {
      home.write(
        `.claude/${file}`,
        "{}",
      );
    }
    const { id } = (await forkOf(session, [indexOf(session, "two")])).session;
    assert.deepEqual(home.files().filter((file) => file.includes(`${id}/`)).map((file) => file.split(`${id}/`)[1]), [
      "ab12@v1",
      "subagents/agent-a0.jsonl",
      "subagents/agent-a0.meta.json",
      "1.json",
    ]);
  },
);

const REPORT = `The cause is a stale cache.\n${listing("reportRows")}`;

test("a trim keeps the user's replies, the latest plan and tasks, instructions, and the findings of reports", [
  turn("plan it", "planned", [
    bash("ask", "User has answered your questions: use Postgres"),
    bash("refused", "The user doesn't want to proceed with this tool use. Keep the old API.", true),
    bash("old todos", "ok"),
    bash("new todos", "ok"),
    bash("plan", "User has approved your plan."),
    bash("subagent", REPORT),
  ]),
  ...workingStory(4),
], (records) => {
  rename(records, "ask", "AskUserQuestion", { questions: [] });
  rename(records, "old todos", "TodoWrite", { todos: Array(50).fill("superseded list") });
  rename(records, "new todos", "TodoWrite", { todos: ["current list"] });
  rename(records, "plan", "ExitPlanMode", { plan: "the whole plan" });
  rename(records, "subagent", "Agent", { prompt: "look around" });
  insert(records, "plan it", attachment({ type: "instructions", files: [{ content: "Always run the linter." }] }));
  insert(
    records,
    "prompt 0",
    attachment({ type: "edited_text_file", filename: "a.ts", snippet: listing("snapshotRows") }),
  );
  const result = `<result>The cause is a race.\n${listing("raceRows")}</result>`;
  insert(
    records,
    "answer 0",
    user(
      `<task-notification>\n<task-id>t1</task-id>\n<note>${
        "Preamble. ".repeat(60)
      }</note>\n${result}\n</task-notification>`,
    ),
  );
}, async (session) => {
  const { text, path } = await trimOf(session);
  for (
    const kept of [
      "use Postgres",
      "Keep the old API",
      "current list",
      "the whole plan",
      "Always run the linter",
      "is a race",
    ]
  ) {
    assert(text.includes(kept), kept);
  }
  assert.doesNotMatch(text, /superseded list|Preamble|snapshotRows/);
  assert.match(text, /subagent report → The cause is a race/);
  const report = having(readRecords(path), "stale cache");
  assert.match(report.message.content[0].content, /^<pare-note>[^]*subagent look around → The cause is a stale cache/);
  assert.equal(report.toolUseResult, undefined);
});

test(
  "a report that the model has not yet spoken of stays whole",
  [
    ...workingStory(2),
    {
      prompt: "review",
      responses: [bash("subagent", REPORT), ...["a", "b", "c"].map((name) => bash(name, listing("laterRows")))].map((
        step,
      ) => ({ steps: [step] })),
    },
  ],
  (records) => void rename(records, "subagent", "Agent", { prompt: "review it" }),
  async (session) => {
    assert.match((await trimOf(session)).text, /total59 = reportRows/);
  },
);

test("the last response of a large fork states its size, and no other claims any", workingStory(40), (records) => {
  for (const { message } of records) {
    if (message.usage) message.usage = { input_tokens: 990_000, iterations: [{ input_tokens: 990_000 }] };
  }
}, async (session) => {
  const { path, record } = await forkOf(session, [indexOf(session, "prompt 1")]);
  const usages = readRecords(path).flatMap(({ message }) => message?.usage ?? []), last = usages.pop();
  assert.deepEqual(last, { input_tokens: record.context_tokens_after + 15_000, iterations: [] });
  assert(usages.every(({ input_tokens }) => input_tokens === 0));
});

test("keeping no steps never leaves more than the default does", [
  turn("review", "reviewed", ["a", "b", "c", "d"].map((name) => bash(name, listing(`${name}StepRows`)))),
], (records) => {
  insert(
    records,
    "aStepRows",
    user(
      `<task-notification>\n<task-id>t1</task-id>\n<result>${
        listing("reportRows", 600)
      }</result>\n</task-notification>`,
    ),
  );
}, async (session) => {
  const usual = (await trimOf(session)).record.context_tokens_after;
  assert((await trimOf(session, { keep: 0 })).record.context_tokens_after <= usual);
  assert((await trimOf(session, { budget: usual })).record.context_tokens_after <= usual);
});
