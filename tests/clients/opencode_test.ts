import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { DatabaseSync } from "node:sqlite";
import { claude, opencode, opencode1 } from "../support/dialects/mod.ts";
import { PARE_BIN, pareJson } from "../support/run_pare.ts";
import { bash, compaction, install, listing, read, turn, workingStory } from "../support/story.ts";
import { Lab, PROBE, textsOf, withClients } from "./harness/mod.ts";

/** Runs pare where it finds the client, which it needs for an import. */
async function pareBeside(lab: Lab, ...args: string[]) {
  const { output, failure } = await lab.shell(`'${PARE_BIN}' ${args.map((word) => `'${word}'`).join(" ")} --json`);
  assert.equal(failure, undefined);
  return JSON.parse(output!.slice(output!.indexOf("{")));
}

for (const [client, dialect] of [["opencode", opencode], ["opencode1", opencode1]] as const) {
  withClients(`${client} imports and resumes a trim of its own session`, async () => {
    using lab = new Lab(client, { bindThinking: true });
    const prompts = ["one with:think do:huge=3000 do:read=pixel.png do:edit", "two with:think do:parallel do:fail"];
    const source = await lab.record(prompts);
    const fork = await pareBeside(lab, "trim", source, "--keep", "1");
    const [entry, ...others] = await pareJson(["list"], lab);
    assert.deepEqual([entry.session_id, entry.is_fork, entry.cwd, others.length], [
      fork.new_session_id,
      true,
      lab.cwd,
      1,
    ]);

    const request = await lab.resume(`${fork.new_path}#${fork.new_session_id}`);
    assert.deepEqual([request.errors, request.compactedFirst], [[], false]);
    assert.deepEqual(textsOf(request, "prompt"), [...prompts, PROBE]);
    assert.match(textsOf(request, "answer").join(), /Answer to one.*Answer to two/);
    assert.match(textsOf(request, "call")[0], /pare recall/);
    assert.doesNotMatch(request.text, /\n1500\n/);
  });

  withClients(`${client} keeps a compaction, stubs and a note, and neither reverted turns nor counters`, async () => {
    using lab = new Lab(client);
    const pictured = { ...turn("prompt kept", "answer kept", [read("a.ts", listing("keptRows"))]), image: true };
    const after = {
      ...turn("prompt after", "answer after", [bash("make", listing("lateRows", 400), true)]),
      image: true,
    };
    const story = [
      ...workingStory(1),
      pictured,
      compaction("the summary", true),
      after,
      { ...turn("prompt cut", "answer cut"), image: true },
      { ...turn("prompt last", "answer last"), image: true },
      turn("prompt reverted", "answer reverted"),
    ];
    const change = (records) => {
      const reverted = records.find((record) => JSON.stringify(record).includes("prompt reverted"));
      records[0].revert = { messageID: (reverted.info ?? reverted).id };
    };
    const { path } = install(lab.home, dialect, story, { usage: 395_000, change });
    const { messages } = await pareJson(["show", path], lab),
      { index } = messages.find(({ text }) => text === "answer cut");
    const cut = await pareJson(["delete", path, "--indices", String(index), "--note", "the lesson"], lab);
    const request = await lab.resume((await pareJson(["trim", cut.new_path, "--keep", "1"], lab)).new_path);
    assert.deepEqual([request.errors, request.compactedFirst], [[], false]);
    assert.deepEqual(request.text.match(/the summary|the lesson|prompt (0|kept|after|cut|last|reverted)/g), [
      "the summary",
      "prompt kept",
      "prompt after",
      "the lesson",
      "prompt last",
    ]);
    assert.match(request.text, /\[pare removed .*image/);
  });

  withClients(`${client} sends no item of the Responses API without its reasoning`, async () => {
    using lab = new Lab(client, { model: "gpt-5.5" });
    const call = (command: string) => {
      const name = client === "opencode" ? "shell" : "bash";
      return `CALL=${Buffer.from(JSON.stringify({ name, input: { command } })).toString("base64url")}`;
    };
    const source = await lab.record([`one REASON ${call("seq 1 1500")} ${call("echo last")}`]);
    const fork = await pareBeside(lab, "trim", source, "--keep", "1");
    const request = await lab.resume(`${fork.new_path}#${fork.new_session_id}`);
    assert.deepEqual([request.errors, textsOf(request, "thinking")], [[], []]);
    assert.match(textsOf(request, "call").join(), /pare recall.*echo last/);
  });
}

withClients("opencode1 is made to delete the part of a fork that it took before it failed", async () => {
  using lab = new Lab("opencode1");
  const { path } = await lab.converse([], install(lab.home, opencode1, workingStory(3), { cwd: lab.cwd }).path);
  {
    using database = new DatabaseSync(path!.split("#")[0]);
    database.exec(`UPDATE part SET data = '{"type":"of a later version"}' WHERE rowid = (SELECT max(rowid) FROM part)`);
  }
  const { output } = await lab.shell(`'${PARE_BIN}' trim '${path}' --keep 1`);
  assert.match(output!, /`opencode import.*failed/);
  assert.equal((await pareJson(["list", "--all"], lab)).length, 1);
});

withClients("opencode1 imports and resumes a hand-off", async () => {
  using lab = new Lab("opencode1");
  await lab.converse([], install(lab.home, opencode1, workingStory(1)).path);
  const { path } = install(lab.home, claude, workingStory(3), { cwd: lab.cwd });
  const { new_path, new_session_id } = await pareBeside(lab, "handoff", path, "--to", "opencode");
  const request = await lab.resume(`${new_path}#${new_session_id}`);
  assert.deepEqual([request.errors, textsOf(request, "prompt")], [[], ["prompt 0", "prompt 1", "prompt 2", PROBE]]);
});
