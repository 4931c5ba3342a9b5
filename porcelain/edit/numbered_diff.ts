import { labelledText, messageNumbers } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { oneLine, shortId } from "../../plumbing/model/text.ts";
import { removedTokens } from "../../plumbing/plan/removed_tokens.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { plainLine } from "../output/plain.ts";
import { dim, red } from "../output/style.ts";
import { addedNotes, repairNotes } from "./removal_summary.ts";

const PREVIEW_LENGTH = 60;

/** What a cut by numbers removes, a message to a line. It has excise's form, in which a "turn" is a message. */
export function numberedDiff(session: Session, edits: readonly Edit[]): string[] {
  const drops = edits.filter(({ op, added_by }) => op === "drop" && added_by !== "relink");
  const removed = [...Map.groupBy(drops, ({ index }) => index).values()], numbers = messageNumbers(session);
  const pulledIn = removed.filter(isPulledIn).length;
  return [
    `Will remove ${removed.length} turn(s) (including ${pulledIn} pulled in by tool-call dependency):`,
    ...removed.map((ofMessage) => `  ${red("-")} ${row(session, ofMessage, numbers)}`),
    ...addedNotes(edits),
    ...repairNotes(session, edits),
  ];
}

function isPulledIn(edits: readonly Edit[]): boolean {
  return edits.every(({ added_by }) => added_by === "pair-closure");
}

function row(session: Session, edits: readonly Edit[], numbers: ReadonlyMap<Message, number>): string {
  const { index, block: at } = edits[0], message = session.messages[index];
  const number = numbers.get(message), id = message.id ? shortId(message.id) : `@${index}`;
  const preview = at === undefined
    ? subjectPreview(session, message, PREVIEW_LENGTH)
    : oneLine(labelledText(session, { message, at, block: message.blocks[at] }), PREVIEW_LENGTH);
  const remarks = [
    number && `number ${number}`,
    `@${index}`,
    isPulledIn(edits) && "dep",
    at !== undefined && edits.length < message.blocks.length && "in part",
    !message.live && "not live",
  ].filter(Boolean).join(", ");
  const tokens = removedTokens(session, edits);
  return `${plainLine(id)}  [${message.role}] ~${tokens}t  ${plainLine(preview)} ${dim(`(${remarks})`)}`;
}
