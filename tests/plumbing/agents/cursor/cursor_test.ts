import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { readSession } from "../../../../plumbing/read/read_session.ts";
import { pare, pareJson, pareRecords, shell, succeeded } from "../../../support/run_pare.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import { listing, readRecords, toLines } from "../../../support/story.ts";
import { age, held, recalledFrom } from "../../recall/setup.ts";

const USER_FOLDER = `${Deno.build.os === "darwin" ? "Library/Application Support" : ".config"}/Cursor/User`;
const TABLES = ["ItemTable", "cursorDiskKV"]
  .map((name) => `CREATE TABLE ${name} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`).join("");

const step = (name: string) => ({
  type: 2,
  toolFormerData: {
    toolCallId: `call ${name}`,
    name: "read_file",
    status: "completed",
    rawArgs: JSON.stringify({ explanation: "Look", target_file: `${name}.ts` }),
    result: JSON.stringify({ contents: listing(name) }),
  },
});

const exchange = (name: string) => [
  { type: 1, text: `prompt ${name}`, richText: `rich prompt ${name}` },
  { type: 2, thinking: { text: `thought ${name}` } },
  step(name),
  { type: 2, text: `answer ${name}` },
];

function create(home: Scratch, folder = "globalStorage", journal = "WAL") {
  const path = `${home.mkdir(`${USER_FOLDER}/${folder}`)}/state.vscdb`, database = new DatabaseSync(path);
  database.exec(`PRAGMA journal_mode = ${journal}; ${TABLES}`);
  const put = (key: string, value: unknown, table = "cursorDiskKV") =>
    database.prepare(`INSERT INTO ${table} VALUES (?, ?)`).run(key, new TextEncoder().encode(JSON.stringify(value)));
  /** Neither the rows nor their keys nor their times are in the chat's order. */
  const chat = (id: string, bubbles: { type: number }[], fields = {}) => {
    const headers = bubbles.map(({ type }, at) => ({ bubbleId: `b${99 - at}`, type }));
    for (const [at, bubble] of [...bubbles.entries()].reverse()) {
      put(`bubbleId:${id}:${headers[at].bubbleId}`, { ...bubble, createdAt: 2e12 - at });
    }
    put(`composerData:${id}`, { name: `Chat ${id}`, createdAt: 1e12, fullConversationHeadersOnly: headers, ...fields });
  };
  return { path, database, put, chat };
}

function twoChats(home: Scratch, journal?: string): string {
  const { path, database, chat } = create(home, undefined, journal);
  chat("newer", [...exchange("one"), ...exchange("two")], { lastUpdatedAt: 1.7e12 });
  chat("older", [...exchange("three"), ...exchange("four")], { lastUpdatedAt: 1.6e12 });
  chat("empty", [], { lastUpdatedAt: 1.8e12 });
  database.exec("INSERT INTO cursorDiskKV VALUES ('composerData:null', NULL), ('composerData:torn', '{\"na')");
  database.close();
  return path;
}

/** The database and the files that SQLite keeps beside it. */
const stateOf = (home: Scratch) =>
  home.files(USER_FOLDER).filter((file) => !file.endsWith(".jsonl")).map((
    file,
  ) => [file, Deno.readFileSync(home.join(file))]);

async function spoken(path: string): Promise<string[]> {
  const { messages } = await readSession(path);
  return messages.flatMap(({ blocks }) => blocks).filter(({ kind }) => kind === "prompt" || kind === "answer").map((
    b,
  ) => b.text!);
}

Deno.test("a bare path means the latest chat, in the order of its headers, with calls and results", async () => {
  using home = scratch();
  const { id, about, messages, turns } = await readSession(twoChats(home));
  assert.deepEqual([id, about.title, turns.length], ["newer", "Chat newer", 2]);
  assert.deepEqual(messages.slice(0, 4).map(({ blocks }) => blocks.map(({ kind }) => kind).join()), [
    "prompt",
    "thinking",
    "call,result",
    "answer",
  ]);
  assert.equal(messages[2].blocks[0].target, "one.ts");
  assert.ok(messages[2].blocks[1].text!.includes(listing("one")));
});

Deno.test("each chat is listed with its own time, and is named by its id or by PATH#ID", async () => {
  using home = scratch();
  const path = twoChats(home), entries = await pareJson(["list"], { home });
  assert.deepEqual(
    entries.map((e) => [e.session_id, e.modified.slice(0, 4), e.first_prompt, e.last_prompt, e.resume_command]),
    [
      ["newer", "2023", "prompt one", "prompt two", null],
      ["older", "2020", "prompt three", "prompt four", null],
    ],
  );
  for (const name of ["OLD", `${path}#older`, `${path}#old`]) {
    assert.equal((await pareJson(["show", name], { home })).messages[0].text, "prompt three");
  }
  assert.match((await pare(["show", `${path}#absent`], { home })).stderr, /holds no chat "absent"/);
});

for (const journal of ["WAL", "DELETE"]) {
  Deno.test(`an edit writes a side-car, and nothing else changes (${journal})`, async () => {
    using home = scratch();
    const path = twoChats(home, journal), before = stateOf(home);
    const record = await pareJson(["delete", path, "--indices", "0"], { home });
    assert.deepEqual([record.new_path, record.resume_command], [`${path}.excised.jsonl`, null]);
    assert.match(record.warnings.join(), /Cursor does not read/);
    assert.deepEqual(await spoken(record.new_path), ["prompt two", "answer two"]);
    assert.doesNotMatch(Deno.readTextFileSync(record.new_path), /\bone\b/);
    const { composerId, bubble } = readRecords(record.new_path)[2];
    assert.deepEqual([composerId, bubble.toolFormers[0].name, bubble.toolResults[0].toolCallId], [
      "newer",
      "read_file",
      "call two",
    ]);
    assert.equal((await pareJson(["info", record.new_session_id], { home })).fork_origin, "newer");
    assert.equal((await pare(["trim", path, "--in-place", "--keep", "0"], { home })).code, 1);
    assert.deepEqual(stateOf(home), before);
  });
}

Deno.test("one chat's side-car never replaces another's", async () => {
  using home = scratch();
  const path = twoChats(home), paths: string[] = [];
  for (const id of ["newer", "older", "newer", "older"]) {
    paths.push((await pareJson(["delete", id, "--indices", "0"], { home })).new_path);
  }
  const expected = [`${path}.excised.jsonl`, `${path}.older.excised.jsonl`];
  assert.deepEqual(paths, [...expected, ...expected]);
});

Deno.test("what is only in the log is read, while Cursor has the database open and in a copy", async () => {
  using home = scratch();
  const { path, database, chat, put } = create(home);
  chat("open", exchange("one"));
  database.exec("BEGIN IMMEDIATE");
  put("composerData:open", { name: "Not committed" });
  assert.equal((await pareJson(["info", "open"], { home })).title, "Chat open");
  database.exec("ROLLBACK");
  for (const suffix of ["", "-wal"]) {
    home.write(`${USER_FOLDER}/a copy #1%3F/state.vscdb${suffix}`, Deno.readFileSync(path + suffix));
  }
  const before = stateOf(home);
  for (const file of [path, home.join(USER_FOLDER, "a copy #1%3F/state.vscdb")]) {
    assert.equal((await pareJson(["show", file], { home })).total_messages, 4);
  }
  assert.deepEqual(stateOf(home), before);
  database.close();
});

Deno.test("a bubble's step can be folded, stubbed and recalled", async () => {
  using home = scratch();
  const path = twoChats(home), { new_path } = await pareJson(["trim", path, "--keep", "0"], { home });
  assert.deepEqual(await spoken(new_path), await spoken(path));
  const [range] = /\d{6}:\d+-\d+/.exec(Deno.readTextFileSync(new_path))!;
  const [ref] = /\d{6}:\d+[a-z]{3}/.exec(succeeded(await pare(["recall", range, "--session", new_path], { home })))!;
  assert.ok(succeeded(await pare(["recall", ref], { home })).includes(listing("one")));
  assert.equal((await pareJson(["trim", new_path], { home })).saved, false);

  const result = (await pareRecords(["ls-blocks", path], { home })).find(({ kind }) => kind === "result");
  succeeded(
    await shell("pare pair-closure | pare relink | pare write-fork", { home, stdin: [{ ...result, op: "stub" }] }),
  );
  const { toolFormers, toolResults } = readRecords(new_path)[2].bubble;
  assert.match(toolFormers[0].rawArgs, /one\.ts/);
  assert.match(toolResults[0].result, /^\[pare removed /);
});

Deno.test("older chats hold their bubbles inline, and their folder is in the workspace's database", async () => {
  using home = scratch();
  const global = create(home), workspace = create(home, "workspaceStorage/1f");
  global.put("composerData:inline", { conversation: exchange("one") });
  global.chat("placed", exchange("two"), { workspaceIdentifier: { uri: { fsPath: "/src/new" } } });
  workspace.put("composer.composerData", { allComposers: [{ composerId: "inline" }] }, "ItemTable");
  home.write(`${USER_FOLDER}/workspaceStorage/1f/workspace.json`, '{"folder":"file:///src/my%20app"}');
  for (const { database } of [global, workspace]) database.close();
  const entries = await pareJson(["list"], { home });
  assert.deepEqual(entries.map(({ title, cwd }) => [title, cwd]).sort(), [["Chat placed", "/src/new"], [
    "prompt one",
    "/src/my app",
  ]]);
});

Deno.test("a program that runs for long finds the folder of a chat that began after its first read", async () => {
  using home = scratch();
  const { path, database, put, chat } = create(home, undefined, "DELETE");
  chat("first", exchange("one"), { lastUpdatedAt: 1.6e12 });
  assert.equal((await readSession(path)).about.cwd, undefined);
  await new Promise((resolve) => setTimeout(resolve));
  chat("second", exchange("two ".repeat(2000)), { lastUpdatedAt: 1.7e12 });
  const header = { composerId: "second", workspaceIdentifier: { uri: { fsPath: "/src/new" } } };
  put("composer.composerHeaders", { allComposers: [header] }, "ItemTable");
  database.close();
  assert.equal((await readSession(path)).about.cwd, "/src/new");
});

Deno.test("another program's database is refused by name, and a broken one spoils no listing", async () => {
  using home = scratch();
  const other = new DatabaseSync(home.join("other.db"));
  other.exec("CREATE TABLE notes (text)");
  other.close();
  assert.match((await pare(["info", home.join("other.db")], { home })).stderr, /cannot be read as Cursor's database/);
  home.write(`${USER_FOLDER}/globalStorage/state.vscdb`, Deno.readFileSync(home.join("other.db")).subarray(0, 200));
  assert.deepEqual(await pareJson(["list"], { home }), []);
});

Deno.test("a transcript's prompts are unwrapped, and its side-car is a transcript", async () => {
  using home = scratch();
  const lines = ["one", "two"].flatMap((name) => [
    {
      role: "user",
      message: { content: `<timestamp>Monday</timestamp>\n<user_query>\nprompt ${name}\n</user_query>` },
    },
    {
      role: "assistant",
      message: {
        content: [{ type: "text", text: "[REDACTED]" }, { type: "tool_use", name: "Read", input: { path: name } }],
      },
    },
    { role: "assistant", message: { content: [{ type: "text", text: `answer ${name}\n\n[REDACTED]` }] } },
    { type: "turn_ended", status: "success" },
  ]);
  const path = home.write(".cursor/projects/src-app/agent-transcripts/c4a7/c4a7.jsonl", toLines(lines));
  assert.deepEqual(await spoken(path), ["prompt one", "answer one", "prompt two", "answer two"]);
  assert.deepEqual(await pareJson(["fsck", "c4a7"], { home }), []);
  const { new_path } = await pareJson(["delete", "c4a7", "--indices", "1"], { home });
  assert.equal(new_path, path.replace(".jsonl", ".excised.jsonl"));
  assert.deepEqual(readRecords(new_path).map(({ pare: _, ...line }) => line), lines.slice(4));
});

Deno.test("excise's lines pair a call with a later result, and an edit in place leaves the others as they are", async () => {
  using home = scratch();
  const lines = [
    { type: 1, text: "Run the tests" },
    { type: 2, text: "Running.", toolFormers: [{ toolCallId: "t1", name: "run" }] },
    { type: 2, text: "", toolResults: [{ toolCallId: "t1" }] },
    { type: 2, text: "They pass." },
  ].map((bubble, at) => ({ composerId: "c1", bubble: { bubbleId: `b${at}`, ...bubble } }));
  const path = home.write("chat.jsonl", toLines(lines)), { id, messages } = await readSession(path);
  assert.deepEqual([id, ...messages.map(({ role }) => role)], ["c1", "user", "assistant", "tool", "assistant"]);
  await pareJson(["cut", "2", path, "--yes", "--in-place"], { home });
  assert.equal(Deno.readTextFileSync(path), toLines([lines[0], lines[3]]));
});

Deno.test("a side-car that is trimmed again and again recalls from a chat that Cursor has deleted", async () => {
  using home = scratch();
  const { path, database, chat } = create(home), names = ["a", "b", "c", "d", "e"].map((letter) => `rows_${letter}`);
  chat("only", names.flatMap(exchange), { lastUpdatedAt: 1.7e12 });
  let last = path;
  for (const keep of ["4", "3", "2", "1"]) last = (await pareJson(["trim", last, "--keep", keep], { home })).new_path;
  database.exec("DELETE FROM cursorDiskKV");
  database.close();
  const sideCars = home.files(USER_FOLDER).filter((file) => file.endsWith(".jsonl")).map((file) => home.join(file));
  for (const file of sideCars) if (file !== last) Deno.removeSync(file);
  age(home, 31);
  await pareJson(["gc"], { home });
  const recalled = JSON.stringify(await recalledFrom(home, last));
  assert.deepEqual([...new Set(recalled.match(/rows_\w(?=\()/g))].sort(), names.slice(0, 4));
  Deno.removeSync(last);
  age(home, 31);
  await pareJson(["gc"], { home });
  assert.deepEqual(held(home), []);
});
