// Makes each of Pi's compactions a summary and the record, and says what came of it.
import process from "node:process";
import { runner } from "../node.js";
import { compaction } from "../shared.js";
import { carry, endsAt, firstKept, wholeAfter } from "./entries.js";

/** Shows the user a line. */
export function tell({ ui, mode, hasUI }, text) {
  const line = `pare: ${text}`;
  if (!hasUI) console.error(line);
  // The terminal UI draws the conversation anew after a compaction, which would wipe the line out.
  else if (mode === "tui") setTimeout(() => ui.notify(line, "info"));
  else ui.notify(line, "info");
}

export class Compactions {
  #pi;
  #summariser;
  /** The history for the compaction that pare is about to start. */
  #ready;
  /** What the user is told once a compaction has ended. */
  #notice;

  constructor(pi, summariser) {
    this.#pi = pi;
    this.#summariser = summariser;
    pi.on("session_before_compact", (event, ctx) => this.#answer(event, ctx));
    for (const ending of ["session_compact", "session_compact_failed"]) {
      pi.on(ending, (_, ctx) => {
        if (this.#notice) tell(ctx, this.#notice);
        this.#notice = undefined;
      });
    }
  }

  /** Makes the history for a compaction that asks no model, beside a `summary` that was written ahead or without one. */
  async prepare(ctx, { summary, why, seconds }) {
    const first = firstKept(this.#pi, ctx);
    if (!first) return { notice: "nothing to trim: Pi keeps all of these latest messages" };
    const tail = wholeAfter(ctx, first), ids = ctx.sessionManager.getBranch().map(({ id }) => id);
    const through = summary && ids.find((id) => id === tail || id === summary.through);
    const options = { summary: summary && { text: summary.text, through }, wholeAfter: tail, why, seconds };
    const prepared = await this.#history(ctx, options);
    return {
      ...prepared,
      notice: prepared.notice.replace("the agent's summary stands alone", "nothing was compacted"),
    };
  }

  /** Compacts to a prepared history, and says whether it has. That takes no time, so no prompt finds Pi compacting. */
  async start(ctx, prepared) {
    if (prepared.outcome !== "trimmed") {
      tell(ctx, prepared.notice);
      return false;
    }
    // A compaction would end a run that has begun meanwhile.
    if (!ctx.isIdle() || !endsAt(ctx.sessionManager, prepared.leaf)) return false;
    this.#ready = prepared;
    const isDone = await new Promise((end) => ctx.compact({ onComplete: () => end(true), onError: () => end(false) }));
    this.#ready = undefined;
    return isDone;
  }

  async #answer({ preparation, customInstructions: instructions, reason, signal }, ctx) {
    const { sessionManager } = ctx, { tokensBefore, firstKeptEntryId } = preparation;
    if (this.#ready) {
      const { history, notice, leaf } = this.#ready;
      if (!endsAt(sessionManager, leaf)) return { cancel: true };
      this.#notice = notice;
      return { compaction: { ...carry(this.#pi, sessionManager, history), tokensBefore } };
    }

    const request = { instructions, signal, atAnyPrice: true, isTooLong: reason === "overflow" };
    let written;
    const summarise = () => written ??= this.#summariser.prepare(ctx, request)();
    const { outcome, history, notice } = await this.#history(ctx, {
      signal,
      summarise,
      automatic: reason !== "manual",
      instructed: Boolean(instructions?.trim()),
      wholeAfter: wholeAfter(ctx, firstKeptEntryId),
    });
    if (signal.aborted) return { cancel: true };
    this.#notice = notice;
    if (outcome === "unchanged" && reason === "manual") return { cancel: true };
    const { text, usage } = await (outcome === "trimmed" ? written : summarise())?.catch(() => {}) ?? {};
    if (outcome === "trimmed") {
      return { compaction: { ...carry(this.#pi, sessionManager, history), tokensBefore, usage } };
    }
    // Given nothing, Pi tries for itself, and waits out a busy model.
    return text ? { compaction: { summary: text, firstKeptEntryId, tokensBefore, usage } } : undefined;
  }

  async #history(ctx, { signal, seconds, ...options }) {
    const { sessionManager } = ctx;
    // pare goes by the file, whose last line does not show a move in the tree.
    if (sessionManager.getEntries().at(-1)?.id !== sessionManager.getLeafId()) this.#pi.appendEntry("pare");
    const leaf = sessionManager.getLeafId();
    const result = await compaction(runner(ctx.cwd, signal), {
      agent: "pi",
      path: sessionManager.getSessionFile(),
      window: ctx.model?.contextWindow,
      held: { leaf },
      overhead: overheadOf(this.#pi, ctx),
      seconds: process.env.PARE_COMPACT_TIMEOUT ?? seconds,
      ...options,
    });
    return { ...result, leaf };
  }
}

/** The tokens of the system prompt and the tools, by Pi's own rule of four characters to one. */
function overheadOf(pi, ctx) {
  const active = pi.getActiveTools(), tools = pi.getAllTools().filter(({ name }) => active.includes(name));
  const declared = JSON.stringify(tools.map(({ name, description, parameters }) => [name, description, parameters]));
  return Math.ceil((ctx.getSystemPrompt().length + declared.length) / 4);
}
