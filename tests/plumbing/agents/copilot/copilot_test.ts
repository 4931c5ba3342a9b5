import assert from "node:assert/strict";
import { dirname } from "node:path";
import { checkSession, lsBlocks, readSession, recall } from "../../../../mod.ts";
import { forkOf, indexOf, inHome, referencesIn, repairOf, sent, trimOf } from "../../../support/forks.ts";
import { pare, pareJson, succeeded } from "../../../support/run_pare.ts";
import { scratch } from "../../../support/scratch.ts";
import { listing, PIXEL, readRecords } from "../../../support/story.ts";
import { answer, DAMAGES, event, installEvents, RARE_EVENTS, step, user } from "./sessions.ts";

const marksOf = (session) => sent(session).join().match(/(?<=MARK_)\w+/g).join(" ");
const beside = (path: string, name: string) => `${dirname(path)}/${name}`;

Deno.test("a compaction repeats the prompts and the latest skill, and keeps a step that ran meanwhile", async () => {
  using home = inHome(scratch());
  const session = await readSession(installEvents(home, RARE_EVENTS));
  assert.equal(
    marksOf(session),
    "firstPrompt skill secondPrompt summary running duringCompaction secondAnswer thirdPrompt skill report " +
      "steering thirdAnswer ownCommand lastPrompt lastAnswer",
  );
  assert.equal(session.turns.length, 4, "a prompt typed mid-turn starts none");
  assert.deepEqual(checkSession(session), []);
});

Deno.test("nothing from before the context was cleared is sent", async () => {
  using home = inHome(scratch());
  const cleared = event("session.context_cleared", { messagesCleared: 2, initialMessage: "MARK_anew" });
  const session = await readSession(installEvents(home, [user("MARK_old"), answer("Yes"), cleared, answer("MARK_so")]));
  assert.equal(marksOf(session), "anew so");
  assert.equal(marksOf((await trimOf(session)).session), "anew so");
});

Deno.test("a deleted prompt leaves the hook's log and the compaction's, and a later use of its skill stays", async () => {
  using home = inHome(scratch());
  const session = await readSession(installEvents(home, RARE_EVENTS));
  const fork = await forkOf(session, [indexOf(session, "MARK_firstPrompt")]);
  assert.doesNotMatch(fork.text + Deno.readTextFileSync(beside(fork.path, "workspace.yaml")), /MARK_first/);
  assert.match(marksOf(fork.session), /^secondPrompt summary .* thirdPrompt skill /);
  assert.deepEqual(checkSession(fork.session), []);
});

Deno.test("a subagent's events go with its call, and an image's bytes with their last use", async () => {
  using home = inHome(scratch());
  const session = await readSession(installEvents(home, RARE_EVENTS));
  const withoutCall = await forkOf(session, [indexOf(session, "MARK_report")], "pair");
  assert.doesNotMatch(withoutCall.text, /MARK_subagent|Look around/);
  assert.ok(withoutCall.text.includes(PIXEL));

  const image = [...lsBlocks(session)].find(({ kind }) => kind === "image");
  const withoutImage = await forkOf(session, [{ ...image, op: "stub" }]);
  assert.ok(!withoutImage.text.includes(PIXEL) && withoutImage.text.includes("MARK_subagent"));
  assert.ok(JSON.stringify(recall(session, referencesIn(withoutImage.text)[0])).includes(PIXEL));
});

Deno.test("a stubbed result is gone from both of its fields, and the events are one chain", async () => {
  using home = inHome(scratch());
  const session = await readSession(installEvents(home, RARE_EVENTS));
  const fork = await forkOf(session, [{ index: indexOf(session, "readRows"), op: "stub" }]);
  assert.doesNotMatch(fork.text, /readRows/);
  const records = readRecords(fork.path);
  assert.deepEqual(records.map(({ parentId }) => parentId), [null, ...records.slice(0, -1).map(({ id }) => id)]);
});

Deno.test("a note on compacted history follows the summary", async () => {
  using home = inHome(scratch());
  const session = await readSession(installEvents(home, RARE_EVENTS));
  const fork = await forkOf(session, [{ index: indexOf(session, "MARK_firstAnswer"), op: "note", text: "MARK_note" }]);
  assert.match(marksOf(fork.session), /summary.* note/);
});

Deno.test("a trim keeps the calls that tell of open tasks, and folds a finished list", async () => {
  using home = inHome(scratch());
  const sql = (id: string, query: string) => step(id, "sql", { query }, listing("rows", 9));
  const session = await readSession(installEvents(home, [
    user("Plan it"),
    ...sql("a", "INSERT INTO todos (id, title) VALUES ('old', 'Old; work')"),
    ...sql("b", "UPDATE todos SET status = 'done' WHERE id = 'old'"),
    ...sql("c", "INSERT INTO todos (id, title) VALUES ('one', 'First'), ('two', 'Second')"),
    ...sql("d", "UPDATE todos SET status = 'done' WHERE id IN ('one'); SELECT * FROM todos"),
    answer("Halfway."),
  ]));
  const kept = readRecords((await trimOf(session, { keep: 0 })).path).flatMap(({ data }) => data.toolRequests ?? []);
  assert.deepEqual(kept.filter(({ name }) => name === "sql").map(({ toolCallId }) => toolCallId), ["c", "d"]);
});

for (const { name, change } of DAMAGES) {
  Deno.test(`${name} is found and mended`, async () => {
    using home = inHome(scratch());
    const session = await readSession(installEvents(home, RARE_EVENTS, change));
    const code = name === "no header" ? "missing-header" : "missing-field";
    assert.deepEqual([...new Set(checkSession(session).map(({ code }) => code))], [code]);
    const fork = await repairOf(session);
    assert.deepEqual([checkSession(fork.session), marksOf(fork.session)], [[], marksOf(session)]);
  });
}

Deno.test("what the API refused is explained and mended: an id used twice, and an image of another type", async () => {
  using home = inHome(scratch());
  const image = { assetId: "sha256:0", type: "image", mimeType: "image/jpeg" };
  const session = await readSession(installEvents(home, [
    event("session.binary_asset", { ...image, byteLength: 70, data: PIXEL }),
    user("Look", { attachments: [image] }),
    ...step("same", "bash", { command: "ls" }, "MARK_one"),
    ...step("same", "bash", { command: "pwd" }, "MARK_two"),
    event("session.error", { errorType: "query", message: "400 messages.3: tool_use ids must be unique" }),
  ]));
  assert.deepEqual(checkSession(session).map(({ code }) => code), ["wrong-media-type", "repeated-call", "refused"]);
  const fork = await repairOf(session);
  assert.deepEqual([checkSession(fork.session), marksOf(fork.session)], [[], "one two"]);
  assert.doesNotMatch(fork.text, /jpeg/);
});

Deno.test("a fork is a folder with its name, the plan and the task list, and without the lock or the backups", async () => {
  using home = scratch();
  const path = installEvents(home, RARE_EVENTS),
    inFolder = (name: string) => beside(path, name).slice(home.path.length);
  for (const name of ["plan.md", "session.db", "inuse.1.lock", "rewind-file-snapshots/a"]) {
    home.write(inFolder(name), "x");
  }
  home.write(inFolder("workspace.yaml"), "name: 'Tom''s: \"rows\"'\nuser_named: true\n");
  const { new_path, new_session_id: id, resume_command } = await pareJson(["trim", path, "--keep", "0"], { home });
  const names = [...Deno.readDirSync(dirname(new_path))].map(({ name }) => name).sort();
  assert.deepEqual(names, ["events.jsonl", "plan.md", "session.db", "workspace.yaml"]);
  assert.equal(resume_command, `copilot --resume=${id}`);
  const titles = (await pareJson(["list"], { home })).map(({ title }) => title).sort();
  assert.deepEqual(titles, [`Tom's: "rows"`, `[trimmed] Tom's: "rows" · ${id.slice(-4)}`]);
});

Deno.test("a name that the client made up is listed, however YAML spells it", async () => {
  using home = scratch();
  const path = installEvents(home, [user("Hello"), answer("Hi")]);
  for (const value of ["Fix: rows", '"Fix: \\u0072ows"', "|-\n  Fix: rows\n\n  and more", "'Fix:\r\n  rows'\r"]) {
    Deno.writeTextFileSync(beside(path, "workspace.yaml"), `id: a\nname: ${value}\nuser_named: false\n`);
    assert.equal((await pareJson(["list"], { home }))[0].title, "Fix: rows");
  }
});

Deno.test("redact leaves a name that YAML can read, and a skill that its hash still finds", async () => {
  using home = scratch();
  const path = installEvents(home, RARE_EVENTS), workspace = beside(path, "workspace.yaml");
  Deno.writeTextFileSync(workspace, "id: a\nname: k3Yq9zLp7Xw2, please\n");
  succeeded(await pare(["redact", "--yes"], { home, stdin: "k3Yq9zLp7Xw2\n" }));
  assert.doesNotMatch(Deno.readTextFileSync(path), /k3Yq9zLp7Xw2/);
  assert.equal(Deno.readTextFileSync(workspace), "id: a\nname: REDACTED****, please\n");
  assert.deepEqual(await pareJson(["fsck", path], { home }), []);
});

Deno.test("a name that the client took from a removed prompt leaves a fork, and is warned of in place", async () => {
  using home = scratch();
  const path = installEvents(home, [user("oops"), answer("No"), user("Go on"), answer("Yes")]);
  Deno.writeTextFileSync(beside(path, "workspace.yaml"), "name: oops\nuser_named: false\n");
  const args = ["cut", "--turn", "0", path, "--yes"], { new_path } = await pareJson(args, { home });
  assert.doesNotMatch(Deno.readTextFileSync(beside(new_path, "workspace.yaml")), /oops/);
  assert.match((await pareJson([...args, "--in-place"], { home })).warnings.join(), /workspace\.yaml may repeat/);
});

Deno.test("an edit in place waits until the lock's process has ended", async () => {
  using home = scratch();
  const path = installEvents(home, RARE_EVENTS), args = ["trim", path, "--keep", "0", "--in-place"];
  Deno.writeTextFileSync(beside(path, `inuse.${Deno.pid}.lock`), "");
  assert.match((await pare(args, { home })).stderr, /open in Copilot CLI/);
  Deno.renameSync(beside(path, `inuse.${Deno.pid}.lock`), beside(path, "inuse.99999999.lock"));
  assert.equal((await pareJson(args, { home })).new_path, path);
});
