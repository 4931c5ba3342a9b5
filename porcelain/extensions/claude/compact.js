import { compaction, undoing } from "../shared.js";
import { loadedSkills, withModel, withoutModel } from "./built_in.js";
import { conversation, heldRows, runner } from "./client.js";

const REDRAW_MS = 200;

/**
 * Answers a compaction with the summary and the record. An `order` comes with one that asks no model: `{ why, summary }`
 * if pare started it, and `{}` if the user asked for the record alone.
 */
export async function compact($, e, next, order) {
  let builtIn, hasAsked = false;
  const summarise = async () => {
    hasAsked = true;
    builtIn = await withModel($, e, next);
    if (builtIn.skip) throw new Error(builtIn.skip);
    return { text: builtIn.messages[0].text, through: lastSummarised(e.messages, builtIn.messages) };
  };
  const automatic = e.trigger === "auto", instructed = Boolean(e.instructions?.trim());
  const held = { rows: heldRows(e.messages), running: automatic, restores: true, skills: [...loadedSkills] };
  const request = { ...await conversation($, e.agentId), ...order, held, automatic, instructed };

  let result = await compaction(runner($), { ...request, summarise: order ? undefined : summarise });
  if (builtIn?.skip) return builtIn;
  if (next.signal.aborted) return { skip: "interrupted" };
  if (result.outcome === "failed" && (builtIn || !(order || hasAsked))) {
    $.ui.log(result.notice);
    return builtIn ?? next(e);
  }
  if (result.outcome !== "trimmed") return builtIn ?? { skip: result.notice };

  builtIn ??= await withoutModel($, e, next, { summary: result.summary, isSecond: hasAsked });
  if (builtIn?.skip) return builtIn;
  // The client restores nothing unless one of the rows that its own compaction gave stays.
  const stays = ({ handle }) => result.history.messages.some((row) => row.handle === handle);
  if (!builtIn || !(result.summary || builtIn.messages.some(stays))) {
    const { obstacle } = result;
    result = await compaction(runner($), { ...request, held: { ...held, restores: false }, obstacle });
    if (result.outcome !== "trimmed") return { skip: result.notice };
  }
  const messages = messagesOf(e, result.history);
  // The client's own row is marked as a summary, which a built one cannot be.
  if (builtIn && result.summary) messages[0] = builtIn.messages[0];
  if (e.trigger !== "precompute") await tell($, e.agentId ? `in a subagent, ${result.notice}` : result.notice);
  return { ...builtIn, messages, tokensAfter: result.tokens };
}

/** Answers a compaction with the history from before the last one, and all that has come since. */
export async function undo($, e) {
  const result = await undoing(runner($), { ...await conversation($), held: { rows: heldRows(e.messages) } });
  if (!result.history) return { skip: result.notice };
  await tell($, result.notice);
  return { messages: messagesOf(e, result.history) };
}

/** The client keeps its latest messages from the summariser, and hands them back after the summary. */
function lastSummarised(before, after) {
  let kept = 0;
  while (kept < before.length && before.at(-1 - kept).handle === after.at(-1 - kept)?.handle) kept++;
  return before.at(-1 - kept)?.handle;
}

function messagesOf(e, history) {
  const own = new Map(e.messages.map((message) => [message.handle, message]));
  return history.messages.map((row) => own.get(row.handle) ?? row);
}

/** A terminal draws the new history in full, which would push a line that came sooner out of sight. */
async function tell($, notice) {
  if ((await $.session.surfaces()).length) $.clock.after(REDRAW_MS, () => $.ui.log(notice));
  else $.ui.log(notice);
}
