// What a compaction leaves in Pi. When pare starts one itself is in pi_when_test.ts.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { pare, pareJson, pareRecords, succeeded } from "../support/run_pare.ts";
import { lacking, setUp } from "./compaction.ts";
import { readRecords } from "./harness/files.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";
import { playInPi } from "./harness/pi_scene.ts";

const SUMMARY = "Summary of the earlier work.";
const calling = (name: string, input) => `CALL=${Buffer.from(JSON.stringify({ name, input })).toString("base64url")}`;
const textOf = ({ items }) => items.map(({ text }) => text).join("\n");
const count = (request, words: string) => textOf(request).split(words).length - 1;
const summariesOf = ({ requests }) => requests.filter(({ summarises }) => summarises);
const logsOf = (request) => textsOf(request, "result").filter((text) => text.startsWith("<pare-note>"));

async function converse(lab: Lab, prompts: string[], session?: string) {
  const run = await lab.converse(prompts, session);
  assert.deepEqual([run.failure, run.requests.flatMap(({ errors }) => errors)], [undefined, []]);
  return { ...run, last: run.requests.at(-1)! };
}

/** Each request for a summary is the request before it, with more at its end. */
function assertReadsCache(requests) {
  const asked = requests.filter(({ summarises }) => summarises);
  assert.ok(asked.length);
  for (const request of asked) {
    const { input, ...rest } = request.body,
      { input: earlier, ...before } = requests[requests.indexOf(request) - 1].body;
    assert.deepEqual(input.slice(0, earlier.length), earlier);
    assert.deepEqual({ ...rest, max_output_tokens: 0 }, { ...before, max_output_tokens: 0 });
  }
}

withClients("Pi: a compaction is its summary and the record, and the summariser reads the cache", async (t) => {
  using lab = new Lab("pi");
  await setUp(lab);
  const one = await converse(lab, ["FIRST-PROMPT STEPS=4 REASON", "second VIEW TOOL", "/compact", "third STEPS=2"]);

  await t.step("each is there once, and a line says so", () => {
    const words = [SUMMARY, "FIRST-PROMPT", "Answer to: first-prompt", "<pare-note>"];
    assert.deepEqual(words.map((text) => count(one.last, text)), [1, 1, 1, 1]);
    assert.match(one.output!, /^pare: [\d,]+ → [\d,]+ tokens, with a summary\. Kept 2 prompts.*folded \d steps/);
    assert.match(textOf(summariesOf(one)[0]), /step 1, line 222 [^]*## Goal/);
    assertReadsCache(one.requests);
  });

  await t.step("so it is right after a resume, with instructions, and nothing piles up", async () => {
    const two = await converse(lab, ["/compact mind the widgets", "fourth STEPS=2", "/compact", "fifth"], one.path);
    assertReadsCache([one.last, ...two.requests]);
    assert.match(summariesOf(two)[0].items.at(-1).text, /mind the widgets/);
    assert.deepEqual([SUMMARY, "FIRST-PROMPT", "<read-files>\npixel.png"].map((text) => count(two.last, text)), [
      1,
      1,
      1,
    ]);
    assert.equal(succeeded(await pare(["read", one.path!], lab)).match(/^You /gm)?.length, 5);
    assert.match(succeeded(await pare(["fsck", one.path!], lab)), /no faults/);
  });

  await t.step("/pare only shows, and /pare trim asks no model and keeps the older summary", async () => {
    const { result, requests } = await playInPi(lab, async ({ open }, path) => {
      const pi = open(path);
      await pi.say("sixth STEPS=12");
      await pi.call("prompt", { message: "/pare" });
      const shown = await pi.told();
      await pi.say(`seventh ${"word ".repeat(50)}`);
      await pi.call("prompt", { message: "/pare trim" });
      await pi.say("eighth");
      return [shown, await pi.told()];
    }, one.path);
    assert.match(result[0], /about [\d,]+ tokens\ntool results/);
    assert.match(result[1], /with no summary/);
    assert.deepEqual(summariesOf({ requests }), []);
    const [shown, trimmed] = requests.slice(-2);
    assert.deepEqual([count(shown, "line 222 "), count(trimmed, SUMMARY)], [12 + count(requests[0], "line 222 "), 1]);
    assert.ok(textOf(trimmed).length < textOf(shown).length * 0.7);
  });

  await t.step("without the extension it resumes, and sends no tool's output as the user's", async () => {
    await lab.record(["ninth STEPS=1", "/compact"], one.path);
    lab.home.write(".pi/agent/settings.json", "{}");
    const { errors, text, items } = await lab.resume(one.path!);
    assert.deepEqual(errors, []);
    assert.match(text, /Summary of the earlier work[^]*> FIRST-PROMPT[^]*> Answer to: first-prompt[^]*> ninth/);
    assert.doesNotMatch(textOf({ items }), /line \d+ of a long log/);
  });
});

withClients("Pi: the request after a compaction has all that it would have without pare", async () => {
  using lab = new Lab("pi");
  // With Pi's own default, it keeps the latest 20,000 tokens whole.
  lab.home.write(".pi/agent/settings.json", "{}");
  const notes = calling("read", { path: "notes.txt" });
  const path = await lab.record([`one ${notes} PATCH`, "two STEPS=11", "three VIEW FAIL", "four VIEW"]);
  const recorded = Deno.readFileSync(path), builtIn = await converse(lab, ["/compact", "five"], path);
  await setUp(lab);
  Deno.writeFileSync(path, recorded);
  const { last } = await converse(lab, ["/compact", "five"], path), ours = textOf(last);

  // Pi heads a second summary where it splits a turn. The system prompt names the recall tool, and so differs.
  const lines = builtIn.last.items.slice(1).flatMap(({ text }) => text.split("\n"));
  const missing = lines.filter((text) => !ours.includes(text.trim()) && !/^---$|Turn Context/.test(text));
  assert.deepEqual(missing, []);
  assert.ok(count(builtIn.last, "line 222 ") >= 3, "Pi has kept steps whole");
  assert.equal(textsOf(last, "image").length, textsOf(builtIn.last, "image").length);
  assert.match(textOf(builtIn.last), /<read-files>\nnotes.txt/);
  assert.ok(logsOf(last).length);
});

withClients("Pi: a full window and an overflow get a summary too, also under another extension's prompt", async () => {
  using lab = new Lab("pi", { contextWindow: 100_000 });
  await setUp(lab);
  lab.home.write(
    ".pi/agent/extensions/other.js",
    `export default (pi) => pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + " FORCED" }));`,
  );
  const full = await converse(lab, ["long STEPS=36"]);
  assert.equal(summariesOf(full).length, 2);
  assertReadsCache(full.requests);
  assert.deepEqual([count(full.last, SUMMARY), logsOf(full.last).length, count(full.last, "FORCED")], [1, 1, 1]);

  const over = await lab.converse(["long STEPS=11"], undefined, { longestRequest: 50_000 });
  const [refused, asked, retried] = over.requests.slice(over.requests.findIndex(({ errors }) => errors.length));
  assert.deepEqual([asked.summarises, asked.errors, count(retried, SUMMARY)], [true, [], 1]);
  assertReadsCache(over.requests.filter((request) => request !== refused));
  assert.equal(textsOf(retried, "result").at(-1), textsOf(refused, "result").at(-1));
});

withClients(
  "Pi: a long turn goes through ten compactions within its share, and its first step is recalled",
  async () => {
    using lab = new Lab("pi", { contextWindow: 60_000 });
    await setUp(lab);
    const run = await converse(lab, ["long STEPS=90 REASON"]), path = run.path!, { requests } = run;
    const compacted = requests.filter((_, at) => requests[at - 1]?.summarises);
    assert.equal(compacted.length, readRecords(path).filter(({ type }) => type === "compaction").length);
    assert.ok(compacted.length >= 10);
    for (const request of compacted) {
      assert.deepEqual([logsOf(request).length, count(request, SUMMARY)], [1, 1]);
      assert.match(textsOf(request, "result").at(-1)!, /line 240 of a long log/);
      assert.ok(request.items.length <= compacted[0].items.length + 1, "something piles up");
      assert.ok(textOf(request).length / 3 < 60_000 / 4);
    }

    const range = /\d{6}:\d+-\d+/.exec(textsOf(compacted.at(-1)!, "call")[0])![0];
    const first = /\d{6}:\d+[a-z]{3}/.exec(logsOf(compacted[0])[0])![0];
    const asked = [{ ref: first }, { ref: range, find: "step 2, line 333" }, { find: "step 3, line 444" }]
      .map((input) => calling("pare_recall", input));
    const { last } = await converse(
      lab,
      [[...asked, calling("bash", { command: `pare recall ${first}` })].join(" ")],
      path,
    );
    const results = textsOf(last, "result").slice(-4);
    for (const [at, line] of ["1, line 222 ", "2, line 333 ", "3, line 444 ", "1, line 222 "].entries()) {
      assert.ok(results[at].includes(`output of step ${line}`), results[at].slice(0, 300));
    }
    assert.match(succeeded(await pare(["read", path], lab)), /90 tool steps/);
    assert.match(succeeded(await pare(["fsck", path], lab)), /no faults/);
    assert.equal((await pareRecords(["ls-turns", path], lab)).length, 2);
  },
);

withClients("Pi: /compact keeps what a fork keeps, and the session can still be edited", async () => {
  using lab = new Lab("pi");
  await setUp(lab);
  const path = await lab.record(["one STEPS=3 REASON", "two VIEW PATCH", "three STEPS=2 REASON"]);
  const fork = await lab.resume((await pareJson(["trim", path], lab)).new_path);
  assert.match(textsOf(fork, "call")[0], /^pare_recall /);
  const { requests } = await converse(lab, ["/compact", "four STEPS=2", "/compact", "five"], path);
  assert.deepEqual(lacking(fork, requests[1]).map(({ text }) => text), ["probe after resume"]);

  const [, second] = await pareRecords(["ls-turns", path], lab);
  const deleted = await pareJson(["delete", path, "--indices", String(second.anchor_idx)], lab);
  assert.doesNotMatch(Deno.readTextFileSync(deleted.new_path), /two VIEW/);
  for (const [{ new_path }, answers] of [[deleted, 4], [await pareJson(["trim", path], lab), 5]]) {
    const request = await lab.resume(new_path);
    assert.deepEqual([request.errors, textsOf(request, "answer").length, count(request, SUMMARY)], [[], answers, 1]);
  }
});

withClients("Pi: where no summary can be had or is wanted, the record stands alone", async (t) => {
  using lab = new Lab("pi");
  await setUp(lab);
  const path = await lab.record(["FIRST-PROMPT STEPS=8", "second TOOL"]), recorded = Deno.readFileSync(path);
  const step = (name: string, check) => t.step(name, () => (Deno.writeFileSync(path, recorded), check()));

  await step("the model refuses", async () => {
    const { result, requests } = await playInPi(lab, async ({ open, holdSummary }, path) => {
      const pi = open(path);
      holdSummary().refuse(429);
      holdSummary().refuse(429);
      await pi.call("compact");
      await pi.say("third");
      return pi.told();
    }, path);
    assert.match(result, /with no summary \(.*429/);
    assert.deepEqual([count(requests[0], "FIRST-PROMPT"), count(requests[0], SUMMARY)], [1, 0]);
    assert.match(logsOf(requests[0])[0], /line \d+ of a long log/, "a log has excerpts");
  });

  await step("the user cancels, and nothing changes", async () => {
    await playInPi(lab, async ({ open, holdSummary }, path) => {
      const pi = open(path), summary = holdSummary(), compacting = pi.call("compact").catch(() => {});
      await summary.arrived;
      await pi.send({ type: "abort" });
      await compacting;
      await pi.quit();
    }, path);
    assert.deepEqual(readRecords(path).filter(({ type }) => type === "compaction" || type === "custom"), []);
  });

  await step("the setting says so, unless /compact has instructions", async () => {
    lab.home.write(".config/pare/config.jsonc", '{"compact": {"summary": false}}');
    const run = await converse(lab, ["/compact", "third STEPS=2", "/compact mind the widgets", "fourth"], path);
    assert.deepEqual([count(run.requests[0], SUMMARY), logsOf(run.requests[0]).length], [0, 1]);
    assert.deepEqual([summariesOf(run).length, count(run.last, SUMMARY)], [1, 1]);
  });

  await step("and where pare fails, the summary does", async () => {
    lab.home.write(".config/pare/config.jsonc", '{"compact": {"sumary": false}}');
    const run = await converse(lab, ["/compact", "third"], path);
    assert.deepEqual([summariesOf(run).length, count(run.last, SUMMARY), logsOf(run.last).length], [1, 1, 0]);
    assert.match(run.output!, /summary stands alone, because pare failed: .*sumary/);
  });

  const module = lab.home.files(".local/state").find((name) => name.endsWith("/shared.js"))!;
  const source = lab.home.read(module).replace("TIMEOUT_SECONDS = 30", "TIMEOUT_SECONDS = 1");
  lab.home.write(module.replace("shared.js", "bin/pare"), "#!/bin/sh\necho it is gone >&2; exit 1");
  const failures = [["is missing", "", /is gone/], ["crashes", "kill -SEGV $$", /SIGSEGV/], [
    "hangs",
    "exec sleep 60",
    /no answer/,
  ]] as const;
  for (const [name, script, notice] of failures) {
    await step(`also if pare ${name}`, async () => {
      const program = script ? lab.home.write("broken", `#!/bin/sh\n${script}\n`, { mode: 0o755 }) : "/gone";
      lab.home.write(module, source.replace(/INSTALLED = .*/, `INSTALLED = ["${program}"];`));
      const run = await converse(lab, ["/compact"], path);
      assert.match(textOf(summariesOf(run)[0]), /FIRST-PROMPT/);
      assert.match(run.output!, notice);
      assert.equal(readRecords(path).at(-1).type, "compaction");
    });
  }
});

withClients(
  "Pi: answers that do not fit leave only after a summariser has seen them, and can be recalled",
  async () => {
    using lab = new Lab("pi", { contextWindow: 40_000 });
    await setUp(lab);
    const words = (round: number) =>
      `w${round}x0 ${"which small house would there never stand under water ".repeat(50)}`;
    const prompts = Array.from(
      { length: 30 },
      (_, round) => `PROMPT_${round}_ ${words(round)} TOOL WORDS=900\nENDOF_${round}_`,
    );
    const asked = ["PROMPT_1_", "to: endof_1_"].map((find) => calling("pare_recall", { find })).join(" ");
    const { requests, last } = await converse(lab, [...prompts, asked]);
    assert.ok(summariesOf({ requests }).length >= 2);
    // The mock counts more tokens in these words than a real tokenizer, and the share goes by the provider's count.
    const compacted = requests.filter((_, at) => requests[at - 1]?.summarises);
    assert.deepEqual(compacted.map((request) => textOf(request).length / 4).filter((tokens) => tokens > 10_000), []);
    const answersIn = (request) => textsOf(request, "answer").map((text) => text.split(" The change")[0]);
    assert.ok(!answersIn(last).includes("Answer to: endof_1_"), "no answer has had to leave");
    assert.ok(!textsOf(last, "prompt").includes(prompts[1]), "no prompt has had to leave");
    const seen = new Set([...summariesOf({ requests }), last].flatMap(answersIn));
    assert.deepEqual(prompts.map((_, round) => `Answer to: endof_${round}_`).filter((answer) => !seen.has(answer)), []);
    const [prompt, answer] = textsOf(last, "result").slice(-2);
    assert.match(prompt, /PROMPT_1_ w1x0/);
    assert.match(answer, /Answer to: endof_1_/);
  },
);
