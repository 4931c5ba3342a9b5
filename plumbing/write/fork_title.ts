import { blockText, placesOf } from "../model/bodies.ts";
import type { Edit } from "../model/edit.ts";
import { FAULT_KINDS } from "../model/fault.ts";
import { requestIn } from "../model/listing.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import type { Place, Session } from "../model/session.ts";
import { firstLine } from "../model/text.ts";
import { EDITED, splitMark, withMark } from "../model/title_mark.ts";
import type { CompletePlan } from "../plan/relink.ts";

const NAME_LENGTH = 80;
/** How the title of a hand-off went on after `[edited]`, before marks said where it was from. */
const FORMER_SOURCE = /^From (Claude Code|Codex|Pi|OpenCode|Copilot CLI|Cursor): /;

/**
 * `[trimmed] TITLE · 1a2b`. The end of the id keeps two forks apart: clients cannot resume by a title that two share.
 * A session that is edited in place keeps its title, or has none.
 */
export function forkTitle(
  session: Session,
  { edits, plan }: Omit<CompletePlan, "added">,
  id: string,
  inPlace: boolean,
): string {
  const { deeds, isMarked } = ownTitle(session), name = nameOf(session, plan, inPlace && !isMarked);
  if (inPlace && !isMarked) return name;
  return marked([...new Set([...deeds, deedOf(session, plan, edits)])], name, id);
}

/** `[from Codex] TITLE · 1a2b`. */
export function handoffTitle(source: Session, plan: Plan, id: string): string {
  return marked([`from ${source.agent.label}`], nameOf(source, plan, false), id);
}

function marked(deeds: readonly string[], name: string, id: string): string {
  return withMark(deeds, `${firstLine(name, NAME_LENGTH).toWellFormed() || "untitled"} · ${id.slice(-4)}`);
}

/** What the edits that were asked for come to, in a word. */
function deedOf({ messages }: Session, plan: Plan, edits: readonly Edit[]): string {
  const isRepair = ({ reason = "" }: Edit): boolean =>
    Object.hasOwn(FAULT_KINDS, reason) || /^(unreadable|tangled)$/.test(reason);
  const asked = edits.filter((edit) => !edit.added_by && !isRepair(edit));
  // `repair --drop-thinking` asks for nothing else.
  if (!asked.length || (!plan.flat && asked.every(({ reason }) => reason === "thinking"))) return "repaired";
  if (asked.every(({ op }) => op === "note")) return "annotated";
  const isCut = ({ op, index, block }: Edit): boolean =>
    op === "drop" && (block === undefined || !/^(thinking|injected)$/.test(messages[index].blocks[block].kind));
  return !plan.flat && asked.some(isCut) ? "cut" : "trimmed";
}

/** A session's title, apart from what an earlier fork put around it. */
function ownTitle(
  { about: { title, autoTitle, origin } }: Session,
): { name?: string; deeds: string[]; isMarked: boolean } {
  const { deeds, name } = splitMark(title ?? "");
  if (!deeds.length || (origin === undefined && deeds[0] !== EDITED)) {
    return { name: title ?? autoTitle, deeds: [], isMarked: false };
  }
  const [former = "", source] = FORMER_SOURCE.exec(name) ?? [];
  const known = source ? [`from ${source}`] : deeds.filter((deed) => deed !== EDITED);
  return { name: name.slice(former.length).replace(/ · \w{4}$/, ""), deeds: known, isMarked: true };
}

/** The source's title unless it tells of a prompt that goes. Then, without `mayBeEmpty`, the first prompt that stays. */
function nameOf(session: Session, plan: Plan, mayBeEmpty: boolean): string {
  const asking = session.messages.filter(({ blocks }) => blocks.some(({ kind }) => kind === "prompt"));
  const prompts = placesOf(asking).filter(({ block }) => block.kind === "prompt");
  const isGone = ({ message, at }: Place): boolean => isRemoved(plan, message, at);
  const gone = prompts.filter(isGone), kept = prompts.filter((place) => !isGone(place));
  const { name, isMarked } = ownTitle(session);
  // Only a title that the user chose owes nothing to the first prompt.
  const isDerived = (session.about.title === undefined || isMarked) && gone.length > 0 && gone[0] === prompts[0];
  if (name && !isDerived && !echoes(session, name, gone, kept)) return name;
  return mayBeEmpty || !kept.length ? "" : requestIn(session.agent, blockText(session, kept[0]));
}

/** Whether a title has a word that only removed prompts have. */
function echoes(session: Session, title: string, gone: readonly Place[], kept: readonly Place[]): boolean {
  const has = (places: readonly Place[], word: string): boolean =>
    places.some((place) => blockText(session, place).includes(word));
  return gone.length > 0 && (title.match(/\S{6,}/g) ?? []).some((word) => has(gone, word) && !has(kept, word));
}
