// A source is kept whole, with the turns that its forks dropped. So a reference that someone types gives only what its
// holder has folded.
import { isLink } from "../archive/loose_sources.ts";
import { isSameSession } from "../archive/holdings.ts";
import { isRange, referencesIn } from "../archive/references_in.ts";
import { PareError } from "../errors.ts";
import { hasTag, rangeText, type Reference, referenceText } from "../model/reference.ts";
import type { Session } from "../model/session.ts";
import { openSession, readSession } from "../read/read_session.ts";
import { statOf } from "../storage/paths.ts";
import type { Segment } from "./recall.ts";
import type { Answer, SourceReader } from "./source_reader.ts";
import { contentKey, foldedBy, type Unfolded, Unfolder, withOnly } from "./unfold.ts";

/** What a reference gives, and the session that it points into. */
export interface Held extends Unfolded {
  readonly session: Session;
}

/**
 * The step that a reference names, the steps that have a name, or the originals that a range stands for. Throws if the
 * session that was named has dropped them.
 */
export async function heldItems(ref: Reference, sources: SourceReader): Promise<Held> {
  const answer = await sources.lookUp(ref, sources.options.holder), unfolder = new Unfolder(sources);
  const holder = await restrictingHolder(ref, answer, sources);
  let segments = "from" in ref ? await unfolder.unfold(answer) : [answer];
  // A step may be a stub, or a log, that a later trim has folded.
  if (holder && "index" in ref) await narrow(ref, await unfolder.unfold(answer), holder, sources);
  else if (holder) segments = await narrow(ref, segments, holder, sources);
  return { session: answer.session, segments, failures: unfolder.failures };
}

/** The session by whose logs the answer must be narrowed, unless all of it may be shown. */
async function restrictingHolder(ref: Reference, answer: Answer, sources: SourceReader): Promise<Session | undefined> {
  const { source } = answer, written = source.ranges;
  const isWritten = !("from" in ref) || written === undefined || written.includes(rangeText(ref));
  if (isWritten && !sources.options.holder) return undefined;
  const file = await sources.sessionAtHand();
  if (!file) throw notHeld(ref, "pare wrote no such range");
  if (isSameSession(source, file) || (source.snapshot && isLink(source.snapshot, statOf(file.path)))) return undefined;
  const held = [...referencesIn(await openSession(file)).get(ref.tag) ?? []];
  const ranges = held.filter((rest) => isRange(rest) && written?.includes(rest));
  if (isWritten && (held.includes(referenceText(ref).split(":")[1]) || ranges.some((range) => covers(range, ref)))) {
    return undefined;
  }
  const holder = await readSession(file);
  if (holder.id === source.id && source.lines !== undefined && hasTag(holder, ref.tag)) return undefined;
  // A subagent has the references of the session that started it, and has dropped nothing.
  const isStranger = holder.about.origin === undefined && holder.id !== source.id && !held.length;
  return isWritten && isStranger ? undefined : holder;
}

/** A range takes whole messages. */
function covers(range: string, ref: Reference): boolean {
  const [from, to] = range.split("-").map(Number);
  return "index" in ref && from <= ref.index && ref.index <= to;
}

/** Those items that the holder has folded. Throws if there are none. */
async function narrow(ref: Reference, segments: Segment[], holder: Session, sources: SourceReader): Promise<Segment[]> {
  const { segments: all } = await foldedBy(holder, sources);
  const folded = new Set(all.flatMap(({ session, items }) => items.map((item) => contentKey(session, item))));
  const narrowed = withOnly(segments, (key) => folded.has(key));
  if (narrowed.some(({ items }) => items.length)) return narrowed;
  throw notHeld(ref, `the session ${holder.id} has not folded that`);
}

function notHeld(ref: Reference, cause: string): PareError {
  const hint = "What was dropped is never shown. If another session holds the reference, name that with --session.";
  return new PareError("not-recalled", `cannot recall ${referenceText(ref)}: ${cause}`, hint);
}
