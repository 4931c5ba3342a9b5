import type { Block } from "../model/block.ts";
import { blockText, placesOf } from "../model/bodies.ts";
import { requestIn } from "../model/listing.ts";
import { EDITED } from "../model/note.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import type { Place, Session } from "../model/session.ts";
import { firstLine } from "../model/text.ts";

/**
 * `[edited] TITLE · 1a2b`. The end of the id keeps two forks apart: clients cannot resume by a title that two share.
 * A session that is edited in place keeps its title, or has none.
 */
export function forkTitle(session: Session, plan: Plan, id: string, inPlace: boolean): string {
  const hasPrompt = ({ kind }: Block): boolean => kind === "prompt";
  const prompts = placesOf(session.messages.filter(({ blocks }) => blocks.some(hasPrompt))).filter(({ block }) =>
    hasPrompt(block)
  );
  const isGone = ({ message, at }: Place): boolean => isRemoved(plan, message, at);
  const gone = prompts.filter(isGone), kept = prompts.filter((place) => !isGone(place));
  const { title, autoTitle } = session.about, inherited = title?.startsWith(EDITED);
  const given = inherited ? title!.slice(EDITED.length).replace(/ · \w{4}$/, "") : title ?? autoTitle;
  // Only a title that the user chose owes nothing to the first prompt.
  const derived = (title === undefined || inherited) && gone.length > 0 && gone[0] === prompts[0];
  const usable = given && !derived && !echoes(session, given, gone, kept);
  if (inPlace && !inherited) return usable ? given : "";
  const base = usable ? given : kept.length ? requestIn(session.agent, blockText(session, kept[0])) : "";
  return `${EDITED}${firstLine(base, 80).toWellFormed() || "untitled"} · ${id.slice(-4)}`;
}

/** Whether a title has a word that only removed prompts have. */
function echoes(session: Session, title: string, gone: readonly Place[], kept: readonly Place[]): boolean {
  const has = (places: readonly Place[], word: string): boolean =>
    places.some((place) => blockText(session, place).includes(word));
  return gone.length > 0 && (title.match(/\S{6,}/g) ?? []).some((word) => has(gone, word) && !has(kept, word));
}
