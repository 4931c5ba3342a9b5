// Compacts when it pays. A summary is written in the background as a turn ends, and kept in the session. The compaction
// itself always comes between Enter and the request, and asks no model.
import process from "node:process";
import { runner } from "../node.js";
import { advice } from "../shared.js";
import { tell } from "./compactions.js";
import { compactionSettings, entriesAfter, firstKept, noted, wholeAfter } from "./entries.js";

/** A prompt does not wait longer than this for a pare that hangs. */
const PROMPT_SECONDS = 5;
/** No provider's cache is known to expire sooner. */
const SHORTEST_LIFETIME_MS = 5 * 60_000;
/** After a failure, the context has to grow by this factor before pare tries again. */
const GROWTH_TO_RETRY = 1.25;

export function compactWhenItPays(pi, summariser, compactions) {
  /** Stops the summary that is being written. */
  let writing;
  /** Nothing is tried until the context is larger than this. */
  let retryTokens = 0;
  /** Prompts that arrive together pass one at a time, and so keep their order. */
  let latestPrompt = Promise.resolve();

  const mayStart = (ctx) =>
    ctx.model && ctx.sessionManager.getSessionFile() && compactionSettings(pi, ctx).enabled &&
    !noted(ctx.sessionManager, "undone");

  function adviceAt(at, ctx, signal) {
    const { model, sessionManager } = ctx, tokens = ctx.getContextUsage()?.tokens, first = firstKept(pi, ctx);
    if (!first || !(tokens > retryTokens)) return undefined;
    const moment = { at, tokens, lifetime: lifetimeOf(model), prices: model.cost, whole_after: wholeAfter(ctx, first) };
    const seconds = at === "prompt" ? PROMPT_SECONDS : undefined;
    const conversation = { agent: "pi", path: sessionManager.getSessionFile(), window: model.contextWindow, seconds };
    return advice(runner(ctx.cwd, signal), moment, () => conversation);
  }

  function backOff(ctx) {
    retryTokens = (ctx.getContextUsage()?.tokens ?? 0) * GROWTH_TO_RETRY;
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
  }

  function showStatus(ctx) {
    ctx.ui.setStatus("pare", mayStart(ctx) && summaryAhead(ctx) ? "pare: compacts at the next prompt" : undefined);
  }

  function stopWriting() {
    writing?.controller.abort();
    writing = undefined;
  }

  pi.on("agent_settled", ({ aborted }, ctx) => {
    // With no UI, the process ends with the turn. After an interruption, the user wants no more requests.
    if (writing || aborted || !ctx.hasUI || !mayStart(ctx) || summaryAhead(ctx)) return;
    const controller = new AbortController(), { signal } = controller;
    writing = { controller, through: ctx.sessionManager.getLeafId() };
    writeAhead(ctx, signal).catch(({ message }) => {
      if (signal.aborted) return;
      backOff(ctx);
      tell(ctx, `a compaction would pay, but there is no summary (${message.split("\n")[0]}). /pare trim needs none.`);
    }).finally(() => {
      // If it was stopped, the session may have been left, and its context cannot be used.
      if (signal.aborted) return;
      writing = undefined;
      showStatus(ctx);
    });
  });

  async function beforePrompt(ctx) {
    if (!ctx.isIdle() || !mayStart(ctx)) return;
    const ahead = summaryAhead(ctx);
    const why = ahead?.why ?? (mayBeCold(ctx) ? await adviceAt("prompt", ctx) : undefined);
    if (!why || (ctx.getContextUsage()?.tokens ?? 0) < retryTokens) return;
    const summary = ahead?.text === undefined ? undefined : ahead;
    if (!await compactions.start(ctx, { summary, why, seconds: PROMPT_SECONDS })) backOff(ctx);
  }

  pi.on("input", (_, ctx) => {
    const turn = latestPrompt.then(() => beforePrompt(ctx));
    latestPrompt = turn.catch(() => {});
    return turn;
  });

  pi.on("session_start", (_, ctx) => showStatus(ctx));
  pi.on("session_shutdown", stopWriting);
  pi.on("session_before_compact", stopWriting);
  pi.on("session_compact_failed", (_, ctx) => showStatus(ctx));
  pi.on("session_compact", (_, ctx) => {
    retryTokens = 0;
    showStatus(ctx);
  });
  pi.on("session_tree", (_, ctx) => {
    if (writing && !entriesAfter(ctx.sessionManager, writing.through)) stopWriting();
    if (!writing) showStatus(ctx);
  });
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
function lifetimeOf({ promptCache }) {
  const seconds = promptCache?.[process.env.PI_CACHE_RETENTION === "long" ? "long" : "short"];
  return seconds && seconds * 1000;
}

/** Spares most prompts the wait for pare. Pi notes each request with which it keeps the cache warm. */
function mayBeCold({ sessionManager, model }) {
  const latest = sessionManager.getBranch().findLast(({ message, kind }) => message?.usage || kind === "cache_warm");
  return Date.now() - Date.parse(latest?.timestamp) > (lifetimeOf(model) ?? SHORTEST_LIFETIME_MS);
}
