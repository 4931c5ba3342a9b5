import { isLog } from "../../plumbing/log/find_logs.ts";
import { placesOf, placesOfEdit } from "../../plumbing/model/bodies.ts";
import { blockTokens } from "../../plumbing/model/context_tokens.ts";
import { labelledText, messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Place, Session, Turn } from "../../plumbing/model/session.ts";
import { type Step, stepAt } from "../../plumbing/model/steps.ts";
import { grouped, oneLine } from "../../plumbing/model/text.ts";
import { removedTokens } from "../../plumbing/plan/removals.ts";
import { stepSubject } from "../inspect/subject_preview.ts";
import { compact, counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { dim, green, red, yellow } from "../output/style.ts";

const PREVIEW_LENGTH = 44;
/** A heading names these first, the last of them foremost. */
const FIRST = ["answer", "prompt", "step", "turn"];

/** Something that goes: a whole turn, a step, or any other block. */
interface Removed {
  readonly noun: string;
  readonly label: string;
  /** It reads a body, so only a row that is shown asks. */
  readonly preview: () => string;
  readonly places: readonly Place[];
}

/**
 * What a plan removes, in turns and steps: a heading, a row for each, then the notes and what else goes. The lines are
 * safe for a terminal, and are not cut to its width. With `done`, it speaks of the past.
 */
export function removalSummary(
  session: Session,
  edits: readonly Edit[],
  { done = false, mostRows = 15 } = {},
): string[] {
  const selected = edits.filter(({ added_by }) => added_by !== "relink");
  const groups = [
    { op: "drop", verb: done ? "Removed" : "Will remove", mark: red("-") },
    { op: "fold", verb: done ? "Folded" : "Will fold", mark: yellow("~") },
    { op: "stub", verb: done ? "Shortened" : "Will shorten", mark: yellow("~") },
  ].flatMap(({ op, verb, mark }) => {
    const own = selected.filter((edit) => edit.op === op), all = itemsOf(session, own);
    // Thinking goes with what it led to.
    const items = all.every(isThought) ? all : all.filter((item) => !isThought(item));
    if (!items.length) {
      return own.length ? [`${verb} ${counted(own.length, "line")} that the model is never sent.`] : [];
    }
    return [
      `${verb} ${countsText(items)}:`,
      ...items.slice(0, mostRows).map((item) => `  ${mark} ${row(session, item)}`),
      ...items.length > mostRows ? [dim(`    and ${grouped(items.length - mostRows)} more`)] : [],
    ];
  });
  return [...groups, ...noteLines(session, edits)];
}

function isThought({ noun }: Removed): boolean {
  return noun === "thought";
}

function itemsOf(session: Session, edits: readonly Edit[]): Removed[] {
  const places = edits.flatMap((edit) => placesOfEdit(session, edit));
  return [...Map.groupBy(places, ({ message }) => message.turn)].flatMap(([number, own]) => {
    const turn = number === null ? undefined : session.turns[number];
    const isWhole = turn && own.length >= placesOf(turn.messages.filter(({ fixed }) => !fixed)).length;
    return isWhole ? [turnItem(session, turn, own)] : partItems(session, own);
  });
}

function turnItem(session: Session, { number, anchor }: Turn, places: readonly Place[]): Removed {
  // Escape sequences take room until a row removes them.
  const preview = (): string => messagePreview(session, anchor, 20 * PREVIEW_LENGTH);
  return { noun: "turn", label: `turn ${number} @${anchor.index}`, preview, places };
}

function partItems(session: Session, places: readonly Place[]): Removed[] {
  const wholeOf = (place: Place): Step | Place => stepAt(session, place.message, place.at) ?? place;
  return [...Map.groupBy(places, wholeOf)].map(([whole, own]) => {
    const [first] = own, { index, turn } = first.message, label = `@${index}${turn === null ? "" : ` in turn ${turn}`}`;
    if ("outputs" in whole && whole.call) {
      return { noun: isLog(whole) ? "log" : "step", label, preview: () => stepSubject(session, whole), places: own };
    }
    const { kind } = first.block, noun = kind === "injected" ? "added text" : kind === "thinking" ? "thought" : kind;
    return { noun, label, preview: () => labelledText(session, first), places: own };
  });
}

function stepCount(places: readonly Place[]): number {
  return places.filter(({ block, message }) => block.kind === "call" && !message.restated).length;
}

/** `3 turns (41 steps), 2 steps and 1 answer`. */
function countsText(items: readonly Removed[]): string {
  const groups = [...Map.groupBy(items, ({ noun }) => noun)].sort(([a], [b]) => FIRST.indexOf(b) - FIRST.indexOf(a));
  const parts = groups.map(([noun, own]) => {
    const steps = noun === "turn" ? stepCount(own.flatMap(({ places }) => places)) : 0;
    return counted(own.length, noun) + (steps ? ` (${counted(steps, "step")})` : "");
  });
  return [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ");
}

function row(session: Session, { noun, label, preview, places }: Removed): string {
  const live = places.filter(({ message }) => message.live), steps = noun === "turn" ? stepCount(places) : 0;
  const tokens = live.reduce((sum, { block }) => sum + blockTokens(session, block), 0);
  const remarks = [
    steps && counted(steps, "step"),
    live.length ? `${compact(tokens)} ${tokens === 1 ? "token" : "tokens"}` : "already not sent",
  ];
  return `${label}  ${oneLine(plainLine(preview()), PREVIEW_LENGTH)} ${dim(`(${remarks.filter(Boolean).join(", ")})`)}`;
}

/** The user's notes, and what goes although nobody selected it, apart from the client's own records of what is removed. */
export function noteLines(session: Session, edits: readonly Edit[]): string[] {
  // pare's own note, on lasting changes, has a warning.
  const notes = edits.filter((edit) => edit.op === "note").filter(({ reason }) => reason !== "lasting-changes");
  const repairs = edits.filter(({ op, added_by }) => op === "drop" && added_by === "relink");
  const tokens = removedTokens(session, repairs.filter(({ reason }) => reason === "stale-thinking"));
  const abandoned = repairs.filter(({ reason, index }) =>
    reason.endsWith("-branch") && session.messages[index].blocks.length
  );
  const remarks = [
    tokens && `The model's later thinking goes too (${compact(tokens)} tokens): its API refuses that after any change.`,
    abandoned.length &&
    `Also goes, or a resume would bring it back: rewound work (${counted(abandoned.length, "message")}).`,
  ].filter((remark) => remark !== 0);
  return [...notes.map(({ text }) => `  ${green("+")} ${plainLine(text)}`), ...remarks.map(dim)];
}
