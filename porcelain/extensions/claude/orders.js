// The compactions that the client would not start by itself: those that pare advises, and those of `/pare`.
import { advice, summaryIn, summaryRequest } from "../shared.js";
import { mayPassOverHooks } from "./built_in.js";
import { compact, undo } from "./compact.js";
import { conversation, runner } from "./client.js";

const LIFETIMES = { "5m": 300_000, "1h": 3_600_000 };
/** What follows `/compact` when pare runs that. */
const BY_PARE = "(by pare)";
/** A prompt that is queued behind a turn waits no longer than this for pare's advice. */
const LONGEST_WAIT_MS = 600;
/** After a summary has failed, no other is started for this long. */
const PAUSE_MS = 600_000;
/** No response has more rows than this. */
const LATEST_ROWS = 64;

/** What `/pare` has asked of the next compaction: "trim" or "undo". */
let asked;
/** A compaction that pays, until it is made: `{ why, summary, isReady, isForOnePrompt, cancel }`. */
let planned;
/** While the client's threshold is lowered: the user's own values of the variables that set it. */
let lowered;
let isInTurn = false;
let pausedUntil = 0;

/** `/pare trim` and `/pare undo`. A compaction cannot start inside a command. */
export function order($, what) {
  asked = what;
  $.clock.after(0, () => queueCompaction($));
}

/** A mod does not hear its own `$.session.compact()`, which would so leave the summary alone. */
function queueCompaction($) {
  return $.command.run({ command: "compact", args: BY_PARE }).catch(() => asked = undefined);
}

export function registerOrders(on) {
  on("session.compact", async ($, e, next) => {
    if (e.agentId && lowered) return { skip: "the session compacts, not its subagent" };
    if (e.agentId || e.trigger === "precompute") return compact($, e, next);
    const isOwn = lowered !== undefined || e.instructions?.trim() === BY_PARE;
    const { why, summary, isReady } = planned ?? {}, what = isOwn ? asked : undefined;
    asked = undefined;
    await restoreThreshold($);
    forgetPlan();
    if (what === "undo") {
      const result = await undo($, e);
      if (!result.skip) await $.store.set(await undoneKey($), true);
      return result;
    }
    await $.store.delete(await undoneKey($));
    if (what === "trim") return compact($, e, next, {});
    if (!isOwn) return compact($, e, next);
    return isReady ? compact($, e, next, { why, summary }) : { skip: "there is nothing left for pare to compact" };
  });

  on("prompt.submit", async ($, e, next) => {
    if (e.turnId) return next(e);
    await forgetIfRewound($);
    const why = planned || asked ? undefined : await adviceAt($, "prompt");
    if (why) planned = { why, isReady: true, isForOnePrompt: true };
    // A prompt that is already waiting overtakes the compaction that `/pare` has queued.
    if (asked || why || (planned?.isReady && await mayStart($))) await lowerThreshold($);
    const result = await next(e);
    if (result.drop) await restoreThreshold($);
    return result;
  });

  on("turn.start", (_, e, next) => {
    if (!e.agentId) isInTurn = true;
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    // The client has checked its threshold for this request.
    if (!e.agentId) await restoreThreshold($);
    return yield* next(e);
  });

  on("turn.complete", async ($, e, next) => {
    if (e.agentId) return next(e);
    isInTurn = false;
    await restoreThreshold($);
    const result = await next(e);
    if (planned) $.clock.after(0, () => compactIfIdle($));
    else if (e.reason === "answer") await Promise.race([plan($), $.clock.sleep(LONGEST_WAIT_MS)]);
    return result;
  });

  on("session.end", (_, e, next) => {
    forgetPlan();
    return next(e);
  });
}

/** The user has taken a compaction back, and gets no other in that session until they or the client start one. */
async function undoneKey($) {
  return `undone ${await $.session.id()}`;
}

async function mayStart($) {
  if (await mayPassOverHooks($) || await $.store.get(await undoneKey($))) return false;
  return (await conversation($)).compactsItself;
}

/** pare's advice, if it is to compact. */
async function adviceAt($, at) {
  const { context: { tokens }, promptCache } = await $.session.usage();
  // After a resume the client knows nothing of the cache, and pare goes by the session's times.
  const cold = promptCache?.expiresAt === undefined ? undefined : !promptCache.isWarm;
  if (at === "prompt" && (cold === false || !await $.session.turns())) return undefined;
  const moment = { at, cold, tokens, lifetime: LIFETIMES[promptCache?.ttl], now: await $.clock.now() };
  return advice(runner($), moment, async () => await mayStart($) ? conversation($) : undefined);
}

/** As a turn ends: has a summary written in the background, if that pays. */
async function plan($) {
  if (await $.clock.now() < pausedUntil) return;
  const through = lastBeforeResponse(await $.session.messages({ last: LATEST_ROWS }));
  const why = await adviceAt($, "turn-end");
  if (!why || !through || isInTurn || planned) return;
  const controller = new AbortController();
  const own = planned = { why, isReady: why.action === "trim", cancel: () => controller.abort() };
  // A run that ends with this turn is gone before the timer fires, and pays for no summary.
  $.clock.after(0, async () => {
    if (!own.isReady) {
      const text = await writeSummary($, controller.signal).catch(() => undefined);
      if (planned !== own) return;
      if (!text) {
        forgetPlan();
        pausedUntil = await $.clock.now() + PAUSE_MS;
        return;
      }
      Object.assign(own, { summary: { text, through }, isReady: true });
    }
    await compactIfIdle($);
  });
}

/** A headless client would hold the end of each turn until a `$.model.fork` is over. It does not wait for a stream. */
async function writeSummary($, signal) {
  const stream = $.model.stream({ from: {}, prompt: summaryRequest() }, { signal });
  await Array.fromAsync(stream);
  const { isAnswered, text } = await stream.result;
  return isAnswered ? summaryIn(text) : undefined;
}

/** The summary's request repeats the latest one, and so may lack the response to it. */
function lastBeforeResponse(rows) {
  return rows.findLast(({ role }) => role === "user")?.uuid;
}

function forgetPlan() {
  planned?.cancel?.();
  planned = undefined;
}

async function forgetIfRewound($) {
  const own = planned, through = own?.summary?.through;
  if (through && "deny" in await $.session.messages({ after: through }) && planned === own) forgetPlan();
}

/** A program that drives the client would take a command's end for that of a turn. There, the next prompt has it done. */
async function compactIfIdle($) {
  await forgetIfRewound($);
  const isTerminal = (await $.session.surfaces()).includes("terminal");
  if (isTerminal && planned?.isReady && await mayStart($) && !isInTurn) await queueCompaction($);
}

/**
 * A mod cannot compact between a prompt and its request. The client can, and reads these variables before it decides.
 * With no window set, it may wait for the API to refuse a request.
 */
async function lowerThreshold($) {
  const { window } = await conversation($);
  lowered ??= {
    percent: await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    window: await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
  };
  await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "0.001");
  await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", String(window));
}

async function restoreThreshold($) {
  const own = lowered;
  if (!own) return;
  await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", own.percent);
  await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", own.window);
  lowered = undefined;
  if (planned?.isForOnePrompt) forgetPlan();
}
