// Compacts when it pays. A summary is written in the background as a turn ends, and noted in the session. The compaction
// itself always comes between Enter and the request. It asks no model, and as a rule its history is ready by then.
import process from "node:process";
import { runner } from "../node.js";
import { advice } from "../shared.js";
import { tell } from "./compactions.js";
import { compactionSettings, endsAt, entriesAfter, firstKept, noted, wholeAfter } from "./entries.js";

/** A prompt does not wait longer than this for a pare that hangs. */
const PROMPT_SECONDS = 5;
/** For a model whose cache's lifetime Pi does not know. */
const SHORTEST_LIFETIME_MS = 5 * 60_000;
/** For this long, pare's answer that the cache is still warm is taken to hold. */
const ADVICE_MS = 60_000;
/** After a failure, the context has to grow by this factor before pare tries again. */
const GROWTH_TO_RETRY = 1.25;

export function compactWhenItPays(pi, summariser, compactions) {
  /** The summary that is being written: its `controller`, and the entry that it goes `through`. */
  let writing;
  /** What the next prompt is to compact to: a promise of the `history`, made for a `leaf` and a `model`. */
  let planned;
  /** Nothing is tried until the context is larger than this. */
  let retryTokens = 0;
  /** Prompts that arrive together pass one at a time, and so keep their order. */
  let latestPrompt = Promise.resolve();

  function mayStart(ctx) {
    const { model, sessionManager } = ctx;
    if (!model || !sessionManager.getSessionFile() || noted(sessionManager, "undone")) return false;
    return compactionSettings(pi, ctx).enabled && (!retryTokens || tokensOf(ctx) > retryTokens);
  }

  function backOff(ctx) {
    retryTokens = tokensOf(ctx) * GROWTH_TO_RETRY;
  }

  function adviceAt(at, ctx, signal) {
    const { model, sessionManager } = ctx, tokens = tokensOf(ctx), first = firstKept(pi, ctx);
    if (!first) return undefined;
    const moment = { at, tokens, lifetime: lifetimeOf(model), prices: model.cost, whole_after: wholeAfter(ctx, first) };
    const seconds = at === "prompt" ? PROMPT_SECONDS : undefined;
    const conversation = { agent: "pi", path: sessionManager.getSessionFile(), window: model.contextWindow, seconds };
    return advice(runner(ctx.cwd, signal), moment, () => conversation);
  }

  async function writeAhead(ctx, signal) {
    const { sessionManager, model } = ctx, through = sessionManager.getLeafId();
    // Taken now, since the next turn may have begun by the time that pare answers.
    const summarise = summariser.prepare(ctx, { signal });
    const why = await adviceAt("turn-end", ctx, signal);
    if (!why || signal.aborted) return;
    const ahead = { through, place: placeOf(sessionManager, through), why };
    if (why.action === "summarise") {
      ctx.ui.setStatus("pare", "pare: writing a summary in the background");
      const { text, usage } = await summarise();
      pi.appendUsage?.({ kind: "pare_summary", provider: model.provider, model: model.id, usage });
      ahead.text = text;
    }
    if (signal.aborted || !entriesAfter(sessionManager, through)) return;
    pi.appendEntry("pare", { ahead });
    planned = undefined;
  }

  function stopWriting() {
    writing?.controller.abort();
    writing = undefined;
  }

  /** The history that a prompt would now compact to, if any. Nothing changes yet, and nothing is sent. */
  function plan(ctx) {
    const { sessionManager, model } = ctx, ahead = summaryAhead(ctx);
    if (!ctx.isIdle() || !(ahead || mayBeCold(ctx)) || !mayStart(ctx)) return undefined;
    const holds = planned?.model === model.id && Date.now() < planned.until && endsAt(sessionManager, planned.leaf);
    if (holds) return planned.history;
    const next = planned = { leaf: sessionManager.getLeafId(), model: model.id, until: Date.now() + ADVICE_MS };
    async function prepare() {
      const why = ahead?.why ?? await adviceAt("prompt", ctx);
      if (!why || !ctx.isIdle()) return undefined;
      next.until = Infinity;
      return compactions.prepare(ctx, { summary: ahead?.text ? ahead : undefined, why, seconds: PROMPT_SECONDS });
    }
    // The context throws once the user has left the session.
    return next.history = prepare().catch(() => {});
  }

  /** Shows what the next prompt will do, and gets it ready. */
  function lookAhead(ctx) {
    if (writing) return;
    ctx.ui.setStatus("pare", summaryAhead(ctx) && mayStart(ctx) ? "pare: compacts at the next prompt" : undefined);
    plan(ctx);
  }

  async function beforePrompt(ctx) {
    const history = await plan(ctx);
    if (!history) return;
    planned = undefined;
    if (!await compactions.start(ctx, history)) backOff(ctx);
  }

  pi.on("input", (_, ctx) => {
    const turn = latestPrompt.then(() => beforePrompt(ctx));
    latestPrompt = turn.catch(() => {});
    return turn;
  });

  pi.on("agent_settled", ({ aborted }, ctx) => {
    // With no UI, the process ends with the turn.
    if (writing || !ctx.hasUI) return;
    // After an interruption, the user wants no more requests.
    if (aborted || summaryAhead(ctx) || !mayStart(ctx)) return lookAhead(ctx);
    const controller = new AbortController(), { signal } = controller;
    writing = { controller, through: ctx.sessionManager.getLeafId() };
    writeAhead(ctx, signal).catch(({ message }) => {
      if (signal.aborted) return;
      backOff(ctx);
      tell(ctx, `a compaction would pay, but there is no summary (${message.split("\n")[0]}). /pare trim needs none.`);
    }).finally(() => {
      // If it was stopped, the user may have left the session.
      if (signal.aborted) return;
      writing = undefined;
      lookAhead(ctx);
    });
  });

  let stopListening;
  pi.on("session_start", (_, ctx) => {
    lookAhead(ctx);
    // The first key after a break tells that a prompt is coming.
    stopListening = ctx.ui.onTerminalInput(() => void plan(ctx));
  });
  pi.on("session_shutdown", () => {
    stopListening?.();
    stopWriting();
  });
  pi.on("session_before_compact", stopWriting);
  pi.on("session_compact_failed", (_, ctx) => ctx.ui.setStatus("pare", undefined));
  pi.on("session_compact", (_, ctx) => {
    retryTokens = 0;
    ctx.ui.setStatus("pare", undefined);
  });
  pi.on("session_tree", (_, ctx) => {
    if (writing && !entriesAfter(ctx.sessionManager, writing.through)) stopWriting();
    lookAhead(ctx);
  });
}

function tokensOf(ctx) {
  return ctx.getContextUsage()?.tokens ?? 0;
}

/** What was written ahead, unless an edit may since have removed something that it tells of. */
function summaryAhead({ sessionManager }) {
  const ahead = noted(sessionManager, "ahead");
  return ahead && ahead.place === placeOf(sessionManager, ahead.through) ? ahead : undefined;
}

function placeOf(sessionManager, id) {
  return `${sessionManager.getSessionId()}:${sessionManager.getBranch().findIndex((entry) => entry.id === id)}`;
}

/** In milliseconds, if Pi knows it. */
function lifetimeOf(model) {
  const seconds = model?.promptCache?.[process.env.PI_CACHE_RETENTION === "long" ? "long" : "short"];
  return seconds && seconds * 1000;
}

/** Spares most prompts the wait for pare. Pi notes each request with which it keeps the cache warm. */
function mayBeCold({ sessionManager, model }) {
  const isRequest = ({ message, kind }) => message?.usage?.output > 0 || kind === "cache_warm";
  const latest = sessionManager.getBranch().findLast(isRequest);
  return Date.now() - Date.parse(latest?.timestamp) > (lifetimeOf(model) ?? SHORTEST_LIFETIME_MS);
}
