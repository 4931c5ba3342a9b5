import assert from "node:assert/strict";
import { HOUR, installUsage } from "../../plumbing/cost/sessions.ts";
import { ALL_DIALECTS, claude, codex, pi } from "../../support/dialects/mod.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, readRecords, toLines, turn, workingStory } from "../../support/story.ts";

const DAY = 24 * HOUR;
const SMALL = { turns: 2, requests: 3, growth: 1000 };
const LONG = { turns: 30, requests: 10, growth: 1500, pauses: { 20: 5 * HOUR } };
const recent = (shape, days = 2) => ({ ...shape, start: Date.now() - days * DAY });
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const tokensOf = (requests) => ({
  input: sum(requests, "input"),
  cache_read: sum(requests, "cacheRead"),
  cache_write: sum(requests, "cacheWrite"),
  output: sum(requests, "output"),
});

for (const dialect of [claude, pi]) {
  Deno.test(`${dialect.name}: the totals are the usage records, split by what they went on`, async () => {
    using home = scratch();
    const { path, requests } = installUsage(home, dialect, LONG), cost = await pareJson(["cost", path], { home });
    assert.deepEqual([cost.requests, cost.tokens, cost.cold_returns], [300, tokensOf(requests), 1]);
    const { reads, rewrites, new_input, output } = cost.parts;
    assert.deepEqual(
      [reads.tokens, rewrites.tokens, new_input.tokens, output.tokens],
      [cost.tokens.cache_read, 20_000 + 199 * 1500, 20_000 + 299 * 1500, 30_000],
    );
    assert.equal(sum(Object.values(cost.parts), "share").toFixed(4), "1.0000");
    assert.equal(cost.timeline.findIndex(({ cold_return }) => cold_return), 200);
    assert(cost.estimated_would_save.share > 0.3 && cost.estimated_saved === null);
    const text = succeeded(await pare(["cost", path], { home }));
    assert.match(text, /469k ┤ +░+\n[^]*0 └─+\*─+\n[^]*would have saved \d+%.*, by estimate[^]*pare setup/);
  });
}

for (const dialect of ALL_DIALECTS.filter(({ name }) => name === "opencode")) {
  Deno.test(`${dialect.label}: each response counts, and the header's sum does not`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(2)), cost = await pareJson(["cost", path], { home });
    assert.deepEqual([cost.requests, cost.tokens], [6, { input: 18, cache_read: 5982, cache_write: 0, output: 120 }]);
    assert.equal(cost.estimated_would_save, null);
  });
}

Deno.test("Codex's repeated counters count once, and its cached input is part of its input", async () => {
  using home = scratch();
  const counter = (total, last) => {
    const usage = (input_tokens) => ({ input_tokens, cached_input_tokens: input_tokens / 2, output_tokens: 7 });
    const info = { total_token_usage: usage(total), last_token_usage: usage(last) };
    return { timestamp: "2026-06-01T10:00:00Z", type: "event_msg", payload: { type: "token_count", info } };
  };
  const change = (records) => [
    ...records.filter(({ type, payload }) => payload.type !== "token_count" && type !== "token_usage_record"),
    ...[counter(100, 100), counter(100, 100), counter(300, 200)],
  ];
  const { path } = install(home, codex, [turn("Hello", "Hi.")], { change });
  const { requests, tokens } = await pareJson(["cost", path], { home });
  assert.deepEqual([requests, tokens], [2, { input: 150, cache_read: 150, cache_write: 0, output: 14 }]);
});

Deno.test("Copilot CLI's usage record and its message are one request", async () => {
  using home = scratch();
  const usage = { apiCallId: "call", inputTokens: 900, cacheReadTokens: 600, cacheWriteTokens: 100, outputTokens: 9 };
  const change = (records) => [
    ...records,
    { type: "assistant.message", data: { apiCallId: "call", outputTokens: 9 } },
    { type: "session.usage_record", data: { usage } },
  ];
  const { path } = install(home, ALL_DIALECTS.find(({ name }) => name === "copilot"), [turn("Hello", "Hi.")], {
    change,
  });
  const { requests, tokens } = await pareJson(["cost", path], { home });
  assert.deepEqual([requests, tokens], [1, { input: 200, cache_read: 600, cache_write: 100, output: 9 }]);
});

Deno.test("the overview has the last 30 days, dearest first, and what forks and copies share once", async () => {
  using home = scratch();
  const small = installUsage(home, pi, recent(SMALL)), long = installUsage(home, claude, recent(LONG, 3));
  const old = installUsage(home, claude, recent(SMALL, 40));
  Deno.copyFileSync(long.path, long.path.replace(long.id, "ffffffff-0000-4000-8000-000000000000"));
  const forks = [await pareJson(["trim", long.id], { home }), await pareJson(["cut", small.id, "1", "-y"], { home })];
  const overview = await pareJson(["cost"], { home });
  assert.deepEqual(overview.sessions.map(({ session_id }) => session_id), [long.id, small.id]);
  assert.deepEqual(overview.tokens, tokensOf([...small.requests, ...long.requests]));
  assert.equal((await pareJson(["cost", "--all"], { home })).requests, overview.requests + old.requests.length);
  assert.match(succeeded(await pare(["cost"], { home })), /^2 sessions in the last 30 days · 306 requests/);
  assert.match(succeeded(await pare(["cost", forks[0].new_path], { home })), new RegExp(`pare cost ${long.id}`));
});

Deno.test("the cache changes no result, holds no text, and sees a session grow", async () => {
  using home = scratch();
  const { path } = installUsage(home, claude, recent(LONG)), whole = Deno.readTextFileSync(path);
  const costs = async () => ({ ...await pareJson(["cost"], { home }), since: null }), first = await costs();
  const cache = home.files().find((name) => name.includes("cost-cache"))!;
  assert.doesNotMatch(home.read(cache), /prompt(?!ed":)|Done|make/);
  assert.deepEqual(await costs(), first);
  home.write(cache, '[["torn');
  assert.deepEqual(await costs(), first);
  Deno.writeTextFileSync(path, toLines(readRecords(path).slice(0, 2)));
  assert.equal((await costs()).requests, 1);
  Deno.writeTextFileSync(path, `\ufeff${whole.replaceAll('":', '": ').replaceAll("\n", "\r\n\r\n")}`);
  assert.deepEqual(await costs(), first);
});

Deno.test("subagents count towards the session that they worked for", async () => {
  using home = scratch();
  const main = installUsage(home, claude, recent(SMALL));
  const aside = (records) => records.map((record) => ({ ...record, isSidechain: true, sessionId: main.id }));
  const helper = installUsage(home, claude, recent(SMALL, 1), aside),
    folder = main.path.replace(".jsonl", "/subagents");
  Deno.mkdirSync(folder, { recursive: true });
  Deno.renameSync(helper.path, `${folder}/agent-a1.jsonl`);
  const { sessions } = await pareJson(["cost"], { home }),
    { timeline, ...cost } = await pareJson(["cost", main.id], { home });
  assert.deepEqual(sessions, [cost]);
  assert.deepEqual([cost.requests, cost.subagents.requests, cost.subagents.share, timeline.length], [12, 6, 0.5, 6]);
});

Deno.test("of two copies of a session, the cache does not decide which one has the subagents", async () => {
  using home = scratch();
  const main = installUsage(home, claude, recent(SMALL));
  const aside = (records) => records.map((record) => ({ ...record, isSidechain: true, sessionId: main.id }));
  const helper = installUsage(home, claude, recent(SMALL, 1), aside);
  const folder = main.path.replace(".jsonl", "/subagents"), moved = main.path.replace(/[^/]+\/[^/]+$/, "-moved");
  for (const path of [folder, moved]) Deno.mkdirSync(path, { recursive: true });
  Deno.renameSync(helper.path, `${folder}/agent-a1.jsonl`);
  const copy = `${moved}/${main.id}.jsonl`, later = new Date(Date.now() + HOUR);
  Deno.copyFileSync(main.path, copy);
  Deno.utimeSync(copy, new Date(), new Date(Date.now() + HOUR / 2));
  const first = await pareJson(["cost"], { home });
  Deno.utimeSync(copy, later, later);
  assert.deepEqual((await pareJson(["cost"], { home })).sessions, first.sessions);
});

Deno.test("money is from the list, else from the session, and never a guess", async () => {
  using home = scratch();
  const costOf = (dialect, edit, added = []) => {
    const change = (records) => {
      for (const { message } of records) if (message?.usage) edit(message);
      return [...records, ...added];
    };
    const { path } = installUsage(home, dialect, { turns: 1, requests: 1, growth: 0 }, change);
    return pareJson(["cost", path], { home });
  };
  const unknown = (message) => message.model = "model-of-tomorrow";
  // 20,000 tokens written for an hour at $10 a million, and 100 of output at $25.
  assert.equal((await costOf(claude, (message) => message.model = "claude-opus-4-6")).dollars, 0.2025);
  const unpriced = await costOf(claude, unknown);
  assert.deepEqual([unpriced.dollars, unpriced.unpriced_requests, unpriced.parts.output.dollars], [null, 1, null]);
  assert.doesNotMatch(succeeded(await pare(["cost", unpriced.path], { home })), /\$/);
  const bill = {
    cacheCreationInputTokens: 20_000,
    cacheCreationEphemeral1hInputTokens: 20_000,
    outputTokens: 100,
    costUSD: 3,
  };
  const state = { type: "cost-state", totalCostUSD: 3, modelUsage: { "model-of-tomorrow": bill } };
  assert.equal((await costOf(claude, unknown, [state])).dollars, 3);
  assert.equal((await costOf(pi, ({ usage }) => usage.cost = { total: 7 })).dollars, 7);
});

Deno.test("after a compaction by pare, cost says what that saved", async () => {
  using home = scratch();
  const compactedWith = (text) => (records) => {
    const at = records.findIndex(({ message }) => message?.content === "prompt 15");
    for (const { message } of records.slice(at)) if (message.usage) message.usage.cache_read_input_tokens -= 200_000;
    const summary = { type: "user", message: { role: "user", content: text } };
    return records.toSpliced(at, 0, { type: "system", subtype: "compact_boundary" }, summary);
  };
  const shape = { turns: 22, requests: 10, growth: 1500 };
  const own = installUsage(home, claude, shape, compactedWith("<pare-note>\npare folded 9 steps.\n</pare-note>"));
  const cost = await pareJson(["cost", own.path], { home });
  assert.equal(cost.timeline[150].compaction, "pare");
  assert(cost.estimated_saved.share > 0.1 && cost.estimated_would_save === null);
  assert.match(
    succeeded(await pare(["cost", own.path], { home })),
    /─▲─[^]*what pare took out[^]*compactions saved \d+%/,
  );
  const other = await pareJson(["cost", installUsage(home, claude, shape, compactedWith("A summary")).path], { home });
  assert.deepEqual([other.timeline[150].compaction, other.estimated_saved], ["agent", null]);
});

Deno.test("with nothing recent, cost says how to see the rest", async () => {
  using home = scratch();
  assert.deepEqual((await pareJson(["cost"], { home })).sessions, []);
  installUsage(home, claude, recent(SMALL, 40));
  assert.match(succeeded(await pare(["cost"], { home })), /pare cost --all/);
});
