import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { pare, pareJson, pareRecords, succeeded } from "../support/run_pare.ts";
import { PIXEL } from "../support/story.ts";
import { lacking, setUp } from "./compaction.ts";
import { playInClaude } from "./harness/claude_scene.ts";
import { readRecords } from "./harness/files.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";

const WINDOW = 100_000;
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

const recall = (input) => `do:call=${encoded([{ name: input.command ? "Bash" : "mcp__pare__recall", input }])}`;
const isCompaction = (record) => record.subtype === "compact_boundary";
const steps = (count: number) => `with:steps=${count} with:think`;
const logsOf = (request) => textsOf(request, "result").filter((text) => text.startsWith("<pare-note>"));
const errorsOf = ({ requests, failure }) => [...requests.flatMap(({ errors }) => errors), ...failure ? [failure] : []];
const summariesOf = ({ requests }) => requests.filter(({ summarises }) => summarises);
const promptsRead = async (path, lab) => succeeded(await pare(["read", path], lab)).match(/^You /gm)?.length;

/** Has the installed extension start a shell script in place of pare, or a file that is not there. */
function replacePare(lab: Lab, script?: string) {
  const module = lab.home.files(".local/state").find((name) => name.endsWith("/shared.js"))!;
  const path = script ? lab.home.write("broken", `#!/bin/sh\n${script}\n`, { mode: 0o755 }) : lab.home.join("gone");
  const text = lab.home.read(module).replace(/INSTALLED = .*/, `INSTALLED = ["${path}"];`);
  lab.home.write(module.replace("shared.js", "bin/pare"), "#!/bin/sh\necho it is gone >&2; exit 1");
  lab.home.write(module, text.replace("TIMEOUT_SECONDS = 30", "TIMEOUT_SECONDS = 1"));
}

withClients("Claude Code: a turn of 200 steps goes through ten compactions, and its first is recalled", async () => {
  using lab = new Lab("claude", { contextWindow: WINDOW });
  await setUp(lab);
  const run = await lab.converse([`long ${steps(200)}`]), path = run.path!;
  const requests = run.requests.filter(({ summarises }) => !summarises);
  assert.deepEqual([errorsOf(run), requests.length], [[], 201]);
  const compacted = requests.filter(({ items }, at) => items.length < requests[at - 1]?.items.length);
  const records = readRecords(path);
  assert.equal(compacted.length, records.filter(isCompaction).length);
  assert.equal(compacted.length, summariesOf(run).length);
  assert.ok(compacted.length >= 10);
  for (const request of compacted) {
    assert.equal(JSON.stringify(request.items).match(/MOCK SUMMARY/g)?.length, 1);
    assert.equal(logsOf(request).length, 1);
    // The model has not read the latest result yet.
    assert.match(textsOf(request, "result").at(-1)!, /line 240 of a long log/);
    assert.ok(request.items.length <= compacted[0].items.length + 1, "something piles up");
    const history = request.items.filter(({ kind }) => kind !== "injected").map(({ text }) => text).join("");
    assert.ok(history.length / 3 < WINDOW / 4);
  }

  const range = /\d{6}:\d+-\d+/.exec(textsOf(compacted.at(-1)!, "call")[0])![0];
  const first = /\d{6}:\d+[a-z]{3}/.exec(logsOf(compacted[0])[0])![0];
  const asked = [{ ref: first }, { ref: range, find: "step 2, line 333" }, { find: "step 3, line 444" }, {
    command: `pare recall ${first}`,
  }];
  const restarted = await lab.converse([asked.map(recall).join(" ")], path);
  assert.deepEqual(errorsOf(restarted), []);
  const results = textsOf(restarted.requests.at(-1)!, "result").slice(-4);
  ["step 1, line 222 ", "step 2, line 333 ", "step 3, line 444 ", "step 1, line 222 "].forEach((line, at) =>
    assert.ok(results[at].includes(`output of ${line}`), results[at].slice(0, 300))
  );

  assert.equal(await promptsRead(path, lab), 2);
  const read = succeeded(await pare(["read", path], lab));
  assert.equal([...read.matchAll(/(\d+) tool steps?/g)].reduce((sum, [, count]) => sum + Number(count), 0), 204);
  assert.equal(read.match(/^Compacted /gm)!.length, compacted.length);
  assert.match(succeeded(await pare(["fsck", path], lab)), /no faults/);
  assert.equal((await pareRecords(["ls-turns", path], lab)).length, 2);
  assert.ok((await pareJson(["info", path], lab)).context_tokens < WINDOW);
});

withClients("Claude Code: /compact keeps what a fork keeps, and the session can still be edited", async () => {
  using lab = new Lab("claude");
  await setUp(lab);
  const path = await lab.record([`one ${steps(3)}`, "two do:read=pixel.png do:edit", `three ${steps(2)}`]);
  const fork = await lab.resume((await pareJson(["trim", path], lab)).new_path);
  assert.match(textsOf(fork, "call")[0], /^mcp__pare__recall /);
  const run = await lab.converse(["/compact", `four ${steps(2)}`, "/compact", "five"], path);
  assert.deepEqual([errorsOf(run), summariesOf(run).length], [[], 2]);
  assert.deepEqual(lacking(fork, run.requests[1]).map(({ text }) => text), ["probe after resume"]);
  assert.equal(await promptsRead(path, lab), 5);

  const [, second] = await pareRecords(["ls-turns", path], lab);
  const deleted = await pareJson(["delete", path, "--indices", String(second.anchor_idx)], lab);
  assert.doesNotMatch(Deno.readTextFileSync(deleted.new_path), /two do:read/);
  const trimmed = await pareJson(["trim", path], lab);
  for (const [fork, count] of [[deleted, 4], [trimmed, 5]]) {
    const request = await lab.resume(fork.new_path);
    assert.deepEqual([request.errors, textsOf(request, "answer").length], [[], count]);
  }
});

withClients("Claude Code: a request that is refused as too long is trimmed and sent again", async () => {
  using lab = new Lab("claude", { longestRequest: 50_000 });
  await setUp(lab);
  const run = await lab.converse([`long ${steps(11)}`]);
  assert.match(errorsOf(run).join(), /too long/);
  assert.deepEqual([run.failure, logsOf(run.requests.at(-1)).length], [undefined, 1]);
  assert.match(textsOf(run.requests.at(-1)!, "result").at(-1)!, /step 11,/);
});

withClients(
  "Claude Code: the summariser gets the instructions, and its summary stands alone if pare cannot help",
  async (t) => {
    using lab = new Lab("claude", { contextWindow: WINDOW });
    await setUp(lab);
    const path = await lab.record([`one ${steps(3)}`, "/compact", `two ${steps(2)}`, "three"]);
    const recorded = Deno.readFileSync(path);
    const summary = async (command = "/compact") => {
      Deno.writeFileSync(path, recorded);
      const run = await lab.converse([command], path);
      assert.deepEqual(errorsOf(run), []);
      assert.equal(readRecords(path).filter(isCompaction).length, 2);
      assert.equal(await promptsRead(path, lab), 3);
      return { ...run, asked: JSON.stringify(summariesOf(run).map(({ items }) => items)) };
    };
    await t.step("instructions", async () => {
      const { asked, output } = await summary("/compact mind the widgets");
      assert.match(output!, /with a summary\. Kept 3 prompts, 3 answers/);
      assert.match(asked, /mind the widgets/);
      assert.match(asked, /MOCK SUMMARY[^]*one with:steps/);
    });
    await t.step("a floor above the share", async () => {
      lab.home.write(".config/pare/config.jsonc", '{"compact.share": 0.05, "compact.summary": false}');
      await lab.record([`four ${"word ".repeat(8000)}`, "five"], path);
      const run = await lab.converse(["/compact"], path);
      assert.deepEqual(errorsOf(run), []);
      assert.match(JSON.stringify(summariesOf(run)), /word word/);
    });
    const failures = [["missing", undefined, /is gone/], ["crashing", "kill -SEGV $$", /failed/], [
      "hanging",
      "exec sleep 60",
      /no answer/,
    ]] as const;
    for (const [name, script, notice] of failures) {
      await t.step(`pare ${name}`, async () => {
        replacePare(lab, script);
        const { asked, output } = await summary();
        assert.match(asked, /one with:steps/);
        assert.match(output!, notice);
      });
    }
  },
);

withClients("A subagent of Claude Code gets its summary and the record", async () => {
  using lab = new Lab("claude", { contextWindow: WINDOW });
  await setUp(lab);
  const input = {
    description: "Look",
    subagent_type: "general-purpose",
    run_in_background: false,
    prompt: `sub ${steps(16)}`,
  };
  const run = await lab.converse([`main do:call=${encoded([{ name: "Agent", input }])}`]);
  assert.deepEqual([errorsOf(run), summariesOf(run).length], [[], 1]);
  const compacted = run.requests.find((request) => logsOf(request).length)!, [log] = logsOf(compacted);
  assert.match(JSON.stringify(compacted.items), /MOCK SUMMARY[^]*sub with:steps/);
  assert.match(succeeded(await pare(["recall", /\d{6}:\d+[a-z]{3}/.exec(log)![0]], lab)), /step 1, line 222 /);
});

withClients("Claude Code keeps a prompt and an image that were sent in mid-turn, and whose step is old", async () => {
  using lab = new Lab("claude", { contextWindow: WINDOW });
  await setUp(lab);
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } };
  const run = await playInClaude(lab, async ({ open, hold, until, steps }, image) => {
    const claude = open(), text = (text) => ({ type: "text", text });
    const args = ["-c", `cat ~/.claude/projects/*/*.jsonl | grep -c '"operation":"enqueue"'`];
    const queued = () => Number(new TextDecoder().decode(new Deno.Command("sh", { args }).outputSync().stdout));
    const first = hold("step 1, line 9 "), third = hold("step 3, line 9 ");
    const interject = async (step, content, count) => {
      await step.arrived;
      await claude.send(content);
      await until(() => queued() === count);
      await step.release();
    };
    await claude.send([text(`long ${steps(24)}`)]);
    await interject(first, [text("see this with:steps=24"), image], 2);
    await interject(third, [text("mind that with:steps=24")], 3);
    await claude.ended();
    await claude.quit();
  }, image);
  assert.deepEqual(errorsOf(run), []);
  const first = run.requests.findIndex(({ items }) => items.some(({ text }) => text.includes("mind that")));
  const compacted = run.requests.slice(first).filter((request) => logsOf(request).length);
  assert.ok(compacted.length > 10);
  for (const { items } of compacted) {
    assert.deepEqual(items.flatMap(({ text }) => text.match(/see this|mind that/g) ?? []), ["see this", "mind that"]);
    assert.equal(items.filter(({ kind }) => kind === "image").length, 1);
  }
});
