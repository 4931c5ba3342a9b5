import { excerptOf } from "../log/excerpt_of.ts";
import { blockText, placesOf, readParts } from "../model/bodies.ts";
import type { StubSize } from "../model/edit.ts";
import { defused, STUB_MARK } from "../model/note.ts";
import { referenceTo, stateTag } from "../model/reference.ts";
import type { Message, Place, Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";
import { oneLine, opening } from "../model/text.ts";
import { messageAt } from "../read/address.ts";

const TARGET_LENGTH = 56;

/** What stands in a block's place: a part of it, then a line that says how to get it back. */
export function stubText(session: Session, place: Place, size: StubSize): string {
  const recall = `pare recall ${referenceTo(stateTag(session), place)}`;
  if (place.block.kind === "image") return `${STUB_MARK}${place.block.pages ? "a PDF" : "an image"}: \`${recall}\`]`;
  const lead = place.block.use === "report" ? readParts(session, place.message)[place.at].lead : 0;
  const text = blockText(session, place).slice(lead);
  const start = keptText(session, place, text, size).trimEnd().toWellFormed();
  if (start) {
    const repeated = size.repeats === undefined ? "" : ", which this conversation has twice";
    const removed = `${text.length - start.length} more characters${repeated}`;
    return `${enclosed(start, place, lead)}\n${STUB_MARK}${removed}: \`${recall}\`]`;
  }
  const call = stepAt(session, place.message, place.at)?.call ?? place;
  const what = [subjectOf(session, call), place.block.kind === "result" ? "result" : "text"].filter(Boolean).join(" ");
  return `${STUB_MARK}${text.length} characters of ${defused(what)}: \`${recall}\`]`;
}

function keptText(session: Session, place: Place, text: string, { keep = 0, excerpt, repeats }: StubSize): string {
  if (repeats !== undefined) return ownLines(text, linesOfMessage(session, messageAt(session, repeats)));
  return excerpt && place.block.kind === "result" ? excerptOf(session, place, keep) : opening(text, keep);
}

export function linesOfMessage(session: Session, message: Message): Set<string> {
  const lines = placesOf([message]).flatMap((place) => blockText(session, place).split("\n"));
  return new Set(lines.map((line) => line.trim()));
}

/** The lines of `text` that are not among `others`, after its first, which says what it is. */
export function ownLines(text: string, others: ReadonlySet<string>): string {
  return text.split("\n").filter((line, at) => at === 0 || (line.trim() && !others.has(line.trim()))).join("\n");
}

/** Injected text keeps the client's tag around it, which the writer closes. Nothing inside can close it sooner. */
function enclosed(start: string, { block }: Place, lead = 0): string {
  const [wrapper = "", name] = block.kind === "injected" && !lead ? /^\s*<([\w-]+)(?=[ >])/.exec(start) ?? [] : [];
  return wrapper + defused(start.slice(wrapper.length), name);
}

/** A call's tool and target on one short line, with paths relative to the session's folder. */
export function subjectOf({ about: { cwd } }: Session, { block: { tool = "", target = "", caption } }: Place): string {
  const inside = cwd && cwd.length > 1 ? target.replaceAll(`${cwd}/`, "").replaceAll(cwd, ".") : target;
  return `${oneLine(tool, TARGET_LENGTH)} ${shortTarget(inside.replace(/^cd \S+( && |; |\n)/, ""), caption)}`.trim()
    .toWellFormed();
}

/** A long path says most at its end, and a long command less than its caption does. */
function shortTarget(target: string, caption: string | undefined): string {
  if (target.length <= TARGET_LENGTH) return oneLine(target, TARGET_LENGTH);
  if (!/\s/.test(target)) return `…${target.slice(-TARGET_LENGTH).replace(/^[^/]*(?=\/.*\/)/, "")}`;
  return caption ? `# ${oneLine(caption, TARGET_LENGTH)}` : oneLine(target, TARGET_LENGTH);
}
