import assert from "node:assert/strict";
import { replay } from "../../../plumbing/cost/replay.ts";
import { HOUR, requestsOf } from "./sessions.ts";

const RECORDED = { terms: { read: 0.1, write: 2, output: 5, lifetime: HOUR }, reread: 20_000 };
const RULED = { ...RECORDED, recordTokens: () => 15_000 };
const LONG = { turns: 30, requests: 10, growth: 1500 };
const total = ({ costs }) => costs.reduce((sum, cost) => sum + cost, 0);

Deno.test("with no compaction, a replay costs what the usage does", () => {
  const requests = requestsOf({ ...LONG, pauses: { 9: 2 * HOUR } });
  const costs = requests.map(({ cacheRead, cacheWrite, output }) => 0.1 * cacheRead + 2 * cacheWrite + 5 * output);
  assert.deepEqual(replay(requests, RECORDED).costs, costs);
});

Deno.test("a long session is compacted only before prompts, and costs much less", () => {
  const requests = requestsOf(LONG), ruled = replay(requests, RULED);
  assert(ruled.compactions.length >= 2 && ruled.compactions.every(({ at }) => requests[at].prompted));
  assert(total(ruled) < 0.7 * total(replay(requests, RECORDED)));
});

Deno.test("the rule does not look ahead: a session's start replays as it does alone", () => {
  const requests = requestsOf({ ...LONG, pauses: { 12: 2 * HOUR } }), { costs } = replay(requests, RULED);
  for (let end = 10; end < requests.length; end += 10) {
    assert.deepEqual(replay(requests.slice(0, end), RULED).costs, costs.slice(0, end));
  }
});

Deno.test("a prompt that comes before the summary is ready goes out whole, and its turn stays", () => {
  const waited = replay(requestsOf(LONG), RULED), [{ at }] = waited.compactions;
  const hurried = replay(requestsOf({ ...LONG, pauses: { [at / 10]: 5000 } }), RULED);
  assert.equal(hurried.compactions[0].at, at + 10);
  assert.equal(hurried.tokens[at + 10], waited.tokens[at] + 10 * LONG.growth);
});
