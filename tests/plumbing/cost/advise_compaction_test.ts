import assert from "node:assert/strict";
import { adviseCompaction } from "../../../plumbing/cost/advise_compaction.ts";
import { sessionFileAt } from "../../../plumbing/read/read_session.ts";
import { claude, pi } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { HOUR, installUsage, MINUTE } from "./sessions.ts";

/** Ends at about 260,000 tokens. */
const LARGE = { turns: 12, requests: 10, growth: 2000 };
const SIZES = { before: 240_000, after: 25_000 };

const advise = (path, moment, sizes = SIZES) => adviseCompaction(sessionFileAt(path), moment, () => sizes);
const actionOf = async (...args) => (await advise(...args)).action;
const unmeasured = (path, moment) => adviseCompaction(sessionFileAt(path), moment, () => assert.fail("measured"));

Deno.test("a cold return to a large context is trimmed, with the reason and the saving", async () => {
  using home = scratch();
  const { path, end } = installUsage(home, claude, LARGE);
  assert.deepEqual(await advise(path, { at: "prompt", now: end + 3 * HOUR }), {
    action: "trim",
    reason: "the cache had expired after 3 hours",
    saving: "saves about 83% of each request's input (an estimate)",
    tokens_before: 258_100,
    tokens_after: 43_100,
  });
});

Deno.test("the cache's lifetime is the client's, or else the one that the usage shows", async () => {
  using home = scratch();
  const long = installUsage(home, claude, LARGE), short = installUsage(home, pi, LARGE);
  const moment = { at: "prompt", now: long.end + 20 * MINUTE };
  assert.deepEqual(await unmeasured(long.path, moment), { action: "none" });
  assert.equal(await actionOf(long.path, { ...moment, cold: true }), "trim");
  assert.equal(await actionOf(short.path, moment), "trim");
  assert.equal(await actionOf(short.path, { ...moment, lifetime: HOUR }), "none");
  assert.equal(await actionOf(short.path, { ...moment, cold: false }), "none");
});

Deno.test("Pi's warming of the cache counts as a request", async () => {
  using home = scratch();
  const now = Date.UTC(2026, 5, 1, 1), timestamp = new Date(now - MINUTE).toISOString();
  const warming = {
    type: "usage",
    kind: "cache_warm",
    timestamp,
    usage: { cacheRead: 258_000, cacheWrite: 0, output: 1 },
  };
  assert.equal(await actionOf(installUsage(home, pi, LARGE).path, { at: "prompt", now }), "trim");
  const { path } = installUsage(home, pi, LARGE, (records) => [...records, warming]);
  assert.equal(await actionOf(path, { at: "prompt", now }), "none");
});

Deno.test("a cold return is trimmed where the provider has no cache, too", async () => {
  using home = scratch();
  const { path, end } = installUsage(home, pi, LARGE, (records) => {
    for (const usage of records.flatMap(({ message }) => message?.usage ?? [])) {
      Object.assign(usage, { input: usage.cacheRead + usage.cacheWrite, cacheRead: 0, cacheWrite: 0 });
    }
    return records;
  });
  assert.equal(await actionOf(path, { at: "prompt", now: end + 3 * HOUR }, { ...SIZES, after: 50_000 }), "trim");
});

Deno.test("a small context is left alone, and never measured", async () => {
  using home = scratch();
  const { path } = installUsage(home, claude, { turns: 30, requests: 10, growth: 250 });
  assert.deepEqual(await unmeasured(path, { at: "prompt", cold: true }), { action: "none" });
  assert.deepEqual(await unmeasured(path, { at: "turn-end" }), { action: "none" });
});

Deno.test("a summary starts once the surplus has cost as much as a compaction", async () => {
  using home = scratch();
  const { path } = installUsage(home, claude, LARGE), moment = { at: "turn-end" };
  assert.equal(await actionOf(path, moment), "summarise");
  assert.equal(await actionOf(path, moment, { ...SIZES, after: 200_000 }), "none");
  const cheapReads = { input: 1, output: 5, cacheRead: 0.005, cacheWrite: 1.25 };
  assert.equal(await actionOf(path, { ...moment, prices: cheapReads }), "none");
  assert.equal(
    await actionOf(installUsage(home, claude, { turns: 2, requests: 2, growth: 80_000 }).path, moment),
    "none",
  );
});

Deno.test("requests before a compaction do not count", async () => {
  using home = scratch();
  const boundary = { type: "system", subtype: "compact_boundary" };
  const { path } = installUsage(home, claude, LARGE, (records) => [...records, boundary]);
  assert.deepEqual(await unmeasured(path, { at: "turn-end" }), { action: "none" });
  assert.deepEqual(await unmeasured(path, { at: "prompt", cold: true }), { action: "none" });
});
