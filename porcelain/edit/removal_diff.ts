import { labelledText } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { grouped, oneLine, shortId } from "../../plumbing/model/text.ts";
import { removedTokens } from "../../plumbing/plan/removed_tokens.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { dim, green, red, yellow } from "../output/style.ts";

const PREVIEW_LENGTH = 60;

/**
 * What a closed plan would remove, for a person: a heading, then a line for each message with its id, role, context
 * tokens, preview and index, and its number if `numbers` are given. Repairs, if the plan has been through `relink`, are summed up at the end. The lines are
 * safe for a terminal, and are not cut to its width.
 */
export function removalDiff(
  session: Session,
  edits: readonly Edit[],
  numbers?: ReadonlyMap<Message, number>,
): string[] {
  const selected = edits.filter(({ added_by }) => added_by !== "relink");
  const byMessage = (
    ...ops: Edit["op"][]
  ): Edit[][] => [...Map.groupBy(selected.filter(({ op }) => ops.includes(op)), ({ index }) => index).values()];
  const removed = byMessage("drop", "fold"), shortened = byMessage("stub");
  const pulledIn = removed.filter(isPulledIn).length;
  return [
    `Will remove ${removed.length} turn(s) (including ${pulledIn} pulled in by tool-call dependency):`,
    ...removed.map((ofMessage) => `  ${red("-")} ${row(session, ofMessage, numbers)}`),
    ...shortened.length ? [`Will shorten ${counted(shortened.length, "message")}:`] : [],
    ...shortened.map((ofMessage) => `  ${yellow("~")} ${row(session, ofMessage, numbers)}`),
    ...addedNotes(edits),
    ...repairNotes(session, edits),
  ];
}

function isPulledIn(edits: readonly Edit[]): boolean {
  return edits.every(({ added_by }) => added_by === "pair-closure");
}

function row(session: Session, edits: readonly Edit[], numbers?: ReadonlyMap<Message, number>): string {
  const { index, block: at } = edits[0], message = session.messages[index];
  const number = numbers?.get(message), id = message.id ? shortId(message.id) : `@${index}`;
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

export function addedNotes(edits: readonly Edit[]): string[] {
  return edits.filter((edit) => edit.op === "note").map(({ text }) => `  ${green("+")} ${plainLine(text)}`);
}

/** What goes although nobody selected it. */
export function repairNotes(session: Session, edits: readonly Edit[]): string[] {
  const repairs = edits.filter(({ op, added_by }) => op === "drop" && added_by === "relink");
  const thinking = repairs.filter(({ reason }) => reason === "stale-thinking");
  const lines = repairs.filter(({ reason, block }) => reason !== "stale-thinking" && block === undefined);
  const tokens = grouped(removedTokens(session, thinking));
  return [
    thinking.length && `${counted(thinking.length, "thinking block")} (${tokens} tokens), invalid after the change`,
    lines.length && `${counted(lines.length, "line")} of bookkeeping, abandoned branches or damage`,
  ].filter((note) => note !== 0).map((note) => dim(`Also removed: ${note}.`));
}
