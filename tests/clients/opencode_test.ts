import assert from "node:assert/strict";
import { opencode, opencode1 } from "../support/dialects/opencode.ts";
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
}
