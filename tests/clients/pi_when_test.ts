// The compactions that pare starts in Pi. The mock's summary is held until a scene releases it, so a prompt that waited
// for it would never end.
import assert from "node:assert/strict";
import { pare, succeeded } from "../support/run_pare.ts";
import { setUp } from "./compaction.ts";
import { readRecords } from "./harness/files.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";
import { playInPi } from "./harness/pi_scene.ts";

const SUMMARY = "Summary of the earlier work.";
const textOf = ({ items }) => items.map(({ text }) => text).join("\n");
const count = (request, words: string) => textOf(request).split(words).length - 1;
/** The number of long steps that a request has whole. */
const wholeSteps = (request) =>
  textsOf(request, "result").filter((text) => /^output of[^]*line 480 /.test(text)).length;
const promptsOf = (request) => textsOf(request, "prompt").filter((text) => !text.includes(SUMMARY));
const STEPS = 44;

withClients("Pi compacts when it pays, and nobody waits or loses anything", async (t) => {
  using lab = new Lab("pi");
  lab.home.write(".pi/agent/settings.json", '{"retry": {"enabled": false}}');
  const path = await lab.record([`first STEPS=${STEPS}`]), recorded = Deno.readTextFileSync(path);
  await setUp(lab);
  const settings = lab.home.read(".pi/agent/settings.json");
  const compactions = () => readRecords(path).filter(({ type }) => type === "compaction").length;

  /** Puts the session back, as last used `hours` ago, and as if the mock had a cache. */
  function restore(hours = 0) {
    const earlier = (time) => new Date(time).getTime() - hours * 3_600_000;
    function shift(key, value) {
      if (key === "usage") return { ...value, input: 10, cacheRead: value.input - 10 };
      if (key !== "timestamp") return value;
      return typeof value === "number" ? earlier(value) : new Date(earlier(value)).toISOString();
    }
    const lines = recorded.trim().split("\n").map((line) => `${JSON.stringify(JSON.parse(line, shift))}\n`);
    Deno.writeTextFileSync(path, lines.join(""));
  }
  async function play(scene) {
    const run = await playInPi(lab, scene, path);
    assert.deepEqual(run.requests.flatMap(({ errors }) => errors), []);
    assert.match(succeeded(await pare(["fsck", path], lab)), /no faults/);
    return { ...run, last: run.requests.at(-1)!, summaries: run.requests.filter(({ summarises }) => summarises) };
  }

  await t.step("a cold return is trimmed first with no model call, and two prompts keep their order", async () => {
    restore(3);
    const { result, requests, last, summaries } = await play(async ({ open }, path) => {
      const pi = open(path);
      await pi.send({ type: "prompt", message: "back again" });
      await pi.send({ type: "prompt", message: "and this", streamingBehavior: "followUp" });
      await pi.settled();
      return pi.told();
    });
    assert.match(result, /because the cache had expired after 3 hours.*saves about \d+%.*no summary.*\/pare undo/);
    assert.ok(wholeSteps(requests[0]) < STEPS / 4);
    assert.deepEqual([promptsOf(last), summaries, compactions()], [
      [`first STEPS=${STEPS}`, "back again", "and this"],
      [],
      1,
    ]);
  });

  await t.step("/pare undo brings the history back with the work since, and it stays", async () => {
    const { result, last, summaries } = await play(async ({ open }, path) => {
      const pi = open(path);
      await pi.say("since then TOOL REASON");
      await pi.call("prompt", { message: "/pare undo" });
      await pi.say("after");
      await pi.quit();
      await open(path).say("later");
      return pi.told();
    });
    assert.match(result, /history from before the compaction is back/);
    assert.deepEqual(promptsOf(last).slice(1), ["back again", "and this", "since then TOOL REASON", "after", "later"]);
    assert.deepEqual([wholeSteps(last), count(last, "<pare-note>"), summaries], [STEPS, 0, []]);
    assert.equal(textsOf(last, "result").at(-1), "tool-output\n");
  });

  await t.step("a cold return in print mode says so too", async () => {
    restore(3);
    const { output, requests } = await lab.shell(
      `pi --provider mock --model mock-1 --session '${path}' -p back </dev/null`,
    );
    assert.match(output!, /pare: compacted because the cache had expired[^]*Answer to: back/);
    assert.deepEqual([requests.length, compactions()], [1, 1]);
  });

  await t.step("work goes on while the summary is written, and stays whole in the compaction", async () => {
    restore();
    const { result, requests, last, summaries } = await play(async ({ open, holdSummary, hold }, path) => {
      const pi = open(path), summary = holdSummary();
      await pi.say("second");
      await summary.arrived;
      await pi.say("meanwhile STEPS=6");

      const interrupted = hold("interrupted");
      await pi.call("prompt", { message: "interrupted" });
      await interrupted.arrived;
      await pi.call("abort");
      await pi.settled();

      // The summary arrives in mid-turn, with prompts in the queue.
      const running = hold("running");
      await pi.call("prompt", { message: "running TOOL" });
      await running.arrived;
      await pi.call("prompt", { message: "steering", streamingBehavior: "steer" });
      await pi.call("prompt", { message: "queued", streamingBehavior: "followUp" });
      summary.release();
      await pi.status(/next prompt/);
      running.release();
      await pi.settled();
      await pi.say("at last");
      return pi.told();
    });
    assert.match(result, /^pare: compacted because .*saves about \d+%.*with a summary/);
    assert.deepEqual([summaries.length, compactions(), wholeSteps(requests.at(-2))], [1, 1, STEPS + 6]);
    assert.deepEqual(summaries[0].body.input.slice(0, -2), requests[0].body.input, "the summariser reads no cache");
    const meanwhile = (request) => request.items.slice(request.items.findIndex(({ text }) => /^meanwhile/.test(text)));
    assert.deepEqual(meanwhile(last).slice(0, -2), meanwhile(requests.at(-2)));
    assert.deepEqual(promptsOf(last).slice(1), [
      ...["second", "meanwhile STEPS=6", "interrupted", "running TOOL", "steering", "queued", "at last"],
    ]);
    assert.deepEqual([count(last, SUMMARY), wholeSteps(last)], [1, 6]);
  });

  await t.step("a summary of what the user has rewound is never used", async () => {
    restore();
    const other = lab.home.write(
      ".pi/agent/extensions/back.js",
      `export default (pi) => pi.registerCommand("back", { handler: (_, ctx) =>
        ctx.navigateTree(ctx.sessionManager.getBranch().findLast(({ message }) => message?.role === "user").id) });`,
    );
    const { last } = await play(async ({ open, holdSummary }, path) => {
      const pi = open(path), summary = holdSummary();
      await pi.say("a detour");
      await summary.arrived;
      await pi.call("prompt", { message: "/back" });
      summary.release();
      const again = holdSummary();
      await pi.say("instead");
      await again.arrived;
      await pi.say("go on");
    });
    Deno.removeSync(other);
    assert.deepEqual([promptsOf(last).slice(1), wholeSteps(last), compactions()], [["instead", "go on"], STEPS, 0]);
  });

  await t.step("quitting neither waits for a summary nor loses one that is written", async () => {
    restore();
    const { last } = await play(async ({ open, holdSummary }, path) => {
      const first = open(path), never = holdSummary();
      await first.say("second");
      await never.arrived;
      await first.quit();
      const second = open(path);
      await second.say("third");
      await second.status(/next prompt/);
      await second.quit();
      await open(path).say("fourth");
    });
    assert.deepEqual([promptsOf(last).slice(1), count(last, SUMMARY)], [["second", "third", "fourth"], 1]);
  });

  await t.step("a summary that fails is reported, and not asked for at every turn", async () => {
    restore();
    const { result, last, summaries } = await play(async ({ open, holdSummary }, path) => {
      const pi = open(path);
      holdSummary().refuse(429);
      await pi.say("second");
      const told = await pi.told();
      await pi.say("third");
      await pi.say("fourth");
      return told;
    });
    assert.match(result, /no summary \(.*429/);
    assert.deepEqual([summaries, wholeSteps(last)], [[], STEPS]);
  });

  const off = JSON.stringify({ ...JSON.parse(settings), compaction: { enabled: false } });
  for (
    const [name, file, text] of [
      ["automatic compaction is off", ".pi/agent/settings.json", off],
      ["compact.when is full", ".config/pare/config.jsonc", '{"compact": {"when": "full"}}'],
    ]
  ) {
    await t.step(`nothing starts if ${name}`, async () => {
      restore(3);
      lab.home.write(".pi/agent/settings.json", settings);
      lab.home.write(file, text);
      const { requests } = await lab.converse(["back", "second STEPS=3", "third"], path);
      assert.deepEqual([requests.length, wholeSteps(requests.at(-1)), compactions()], [6, STEPS + 3, 0]);
    });
  }
});
