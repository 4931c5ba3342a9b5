import assert from "node:assert/strict";
import { pare, succeeded } from "../support/run_pare.ts";
import { setUp } from "./compaction.ts";
import { playInClaude } from "./harness/claude_scene.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";

const textOf = ({ items }) => items.map(({ text }) => text).join("\n");
const errorsOf = ({ requests }) => requests.flatMap(({ errors }) => errors);
const summariesOf = ({ requests }) => requests.filter(({ summarises }) => summarises);
const promptsOf = (request) => textsOf(request, "prompt").flatMap((text) => text.match(/^[a-z]+(?= |$)/gm) ?? []);
const isCompacted = (request) => textOf(request).includes("<pare-note>");
const wholeSteps = (request) => textsOf(request, "result").filter((text) => text.startsWith("output of step")).length;

const STEPS = 30;
const MODEL = ["--model", "claude-opus-4-6[1m]"];

/** A lab with pare set up, and a session that is worth compacting. `again` puts it back as it was, at an age in hours. */
async function largeSession() {
  const lab = new Lab("claude"), path = await lab.record([`one with:steps=${STEPS}`]);
  const recorded = Deno.readTextFileSync(path), resume = ["--resume", /([\w-]+)\.jsonl$/.exec(path)![1], ...MODEL];
  await setUp(lab);
  const again = (hours: number) => {
    const aged = (time: string) => new Date(Date.parse(time) - hours * 3_600_000).toISOString();
    Deno.writeTextFileSync(path, recorded.replace(/(?<="timestamp":")[^"]+/g, aged));
  };
  return { lab, path, resume, again };
}

withClients("Claude Code: a cold return is trimmed before the prompt is sent, with no model", async (t) => {
  const { lab, path, again } = await largeSession();
  using _ = lab;
  const comeBack = async (hours: number, options = {}) => {
    again(hours);
    const run = await lab.converse(["two"], path, options);
    assert.deepEqual([errorsOf(run), summariesOf(run).length, promptsOf(run.requests[0])], [[], 0, ["one", "two"]]);
    return isCompacted(run.requests[0]);
  };
  await t.step("after three hours", async () => assert.equal(await comeBack(3), true));
  await t.step("not while the cache is warm", async () => assert.equal(await comeBack(-1), false));
  await t.step(
    "not with automatic compaction off",
    async () => assert.equal(await comeBack(3, { whole: true }), false),
  );
  await t.step("not with a PreCompact hook", async () => {
    const hooks = { PreCompact: [{ hooks: [{ type: "command", command: "true" }] }] };
    lab.home.write("project/.claude/settings.json", JSON.stringify({ hooks }));
    assert.equal(await comeBack(3), false);
    lab.home.write("project/.claude/settings.json", "{}");
  });
  await t.step("not with the setting", async () => {
    lab.home.write(".config/pare/config.jsonc", '{"compact.when": "full"}');
    assert.equal(await comeBack(3), false);
  });
});

withClients("Claude Code: /pare undo brings back the history from before, and keeps the work since", async () => {
  const { lab, path, resume, again } = await largeSession();
  using _ = lab;
  again(3);
  const run = await playInClaude(lab, async ({ open }, resume) => {
    const claude = open(...resume);
    await claude.say("two do:read=pixel.png with:think");
    const said = [await claude.told()];
    await claude.say("/pare undo");
    said.push(await claude.told());
    await claude.say("three do:call=" + btoa('[{"name":"Bash","input":{"command":"env | grep -c COMPACT"}}]'));
    await claude.say("four");
    await claude.quit();
    return said;
  }, resume);
  const last = run.requests.at(-1)!;
  assert.deepEqual([errorsOf(run), summariesOf(run).length], [[], 0]);
  assert.match(
    run.result[0],
    /^compacted because the cache had expired after 3 hours\. This saves about \d+%.*no summary.*undo/,
  );
  assert.match(run.result[1], /undone: [\d,]+ → [\d,]+ tokens/);
  assert.deepEqual([isCompacted(last), wholeSteps(last), promptsOf(last)], [false, STEPS, [
    "one",
    "two",
    "three",
    "four",
  ]]);
  assert.equal(last.items.filter(({ kind }) => kind === "image").length, 1);
  assert.match(textsOf(last, "result").at(-1)!, /^0\b/, "the variables that started the compaction are still set");
  assert.equal(succeeded(await pare(["read", path], lab)).match(/^You /gm)!.length, 4);
  assert.match(succeeded(await pare(["fsck", path], lab)), /no faults/);
});

withClients("Claude Code: a summary is written in the background, and nothing waits for it or is lost", async (t) => {
  const { lab, path, resume, again } = await largeSession();
  using _ = lab;
  const play = async (scene) => {
    again(-1);
    const run = await playInClaude(lab, scene, resume);
    assert.deepEqual(errorsOf(run), []);
    assert.match(succeeded(await pare(["fsck", path], lab)), /no faults/);
    return { ...run, last: run.requests.findLast(({ summarises }) => !summarises)! };
  };

  await t.step("the user works on, and it is ready in mid-turn", async () => {
    const run = await play(async ({ open, hold, holdSummary, steps }, resume) => {
      const summary = holdSummary(), claude = open(...resume);
      await claude.say("two");
      await summary.arrived;
      await claude.say(`three ${steps(3)}`);
      const turn = hold("four ");
      await claude.send(`four ${steps(2)}`);
      await turn.arrived;
      await summary.release();
      turn.release();
      await claude.ended();
      await claude.say("five");
      return claude.told();
    });
    assert.match(
      run.result,
      /^compacted because .*This saves about \d+%.*with a summary\. Kept 5 prompts, 4 answers and \d steps/,
    );
    assert.deepEqual(run.requests.filter(isCompacted), [run.last]);
    assert.deepEqual(promptsOf(run.last), ["one", "two", "three", "four", "five"]);
    assert.ok(wholeSteps(run.last) >= 5 && wholeSteps(run.last) <= 6);
    assert.match(textOf(run.last), /MOCK SUMMARY/);
    const [first] = run.requests, [asked, ...more] = summariesOf(run);
    assert.deepEqual([asked.items.slice(0, first.items.length), more], [first.items, []]);
    const settings = ({ body: { messages: _, ...rest } }) =>
      JSON.stringify(rest, (k, v) => k === "cache_control" ? 0 : v);
    assert.equal(settings(asked), settings(first));
  });

  await t.step("the user quits", async () => {
    await play(async ({ open, holdSummary }, resume) => {
      const summary = holdSummary(), claude = open(...resume);
      await claude.say("two");
      await summary.arrived;
      await claude.say("three");
      await claude.quit();
    });
    const run = await lab.converse(["four"], path);
    assert.deepEqual([promptsOf(run.requests[0]), wholeSteps(run.requests[0])], [
      ["one", "two", "three", "four"],
      STEPS,
    ]);
    assert.equal(summariesOf(run).length, 0, "a run of one prompt pays for a summary that it cannot use");
  });

  await t.step("in a terminal, the user interrupts and queues a prompt", async () => {
    const run = await play(async ({ openTerminal, hold, holdSummary }, resume) => {
      const summary = holdSummary(), claude = await openTerminal(...resume);
      await claude.type("two");
      await summary.arrived;
      const interrupted = hold("hello-from-bash");
      await claude.type("three do:bash");
      await interrupted.arrived;
      claude.press("Escape");
      await claude.sees(/Interrupted/);
      const turn = hold("four go");
      await claude.type("four go");
      await turn.arrived;
      await claude.type("five");
      await summary.release();
      turn.release();
      await claude.sees(/compacted because/);
      await claude.sees(/Answer to five/);
      const screen = claude.screen();
      await claude.type("six");
      await claude.sees(/Answer to six/);
      return screen;
    });
    assert.match(run.result, /compacted because[^]*with a\s+summary[^]*\/pare undo/);
    assert.deepEqual(promptsOf(run.last), ["one", "two", "three", "four", "five", "six"]);
    assert.match(
      textOf(run.last),
      /MOCK SUMMARY[^]*<pare-note>[^]*hello-from-bash[^]*Answer to four[^]*Answer to five/,
    );
    assert.equal(summariesOf(run).length, 1);
  });

  await t.step("in a terminal, the user rewinds to before what it covers", async () => {
    const run = await play(async ({ openTerminal, holdSummary }, resume) => {
      const summary = holdSummary(), claude = await openTerminal(...resume);
      await claude.type("two SECRET");
      await summary.arrived;
      await claude.type("/rewind");
      await claude.sees(/\(current\)/);
      claude.press("Up", "Enter");
      await claude.sees(/Restore conversation/);
      claude.press("Enter");
      await claude.sees(/^❯.two SECRET\s*\n─/m);
      claude.press("C-u");
      await summary.release();
      holdSummary();
      await claude.type("three");
      await claude.sees(/Answer to three/);
    });
    assert.deepEqual([promptsOf(run.last), wholeSteps(run.last)], [["one", "three"], STEPS]);
    assert.doesNotMatch(textOf(run.last), /SECRET|MOCK SUMMARY/);
  });
});
