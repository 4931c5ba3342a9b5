import { localTime } from "../../../plumbing/find/listing/local_time.ts";
import { isLog, logOf } from "../../../plumbing/log/find_logs.ts";
import type { Place, Session } from "../../../plumbing/model/session.ts";
import { stepsOf } from "../../../plumbing/model/steps.ts";
import { grouped, opening } from "../../../plumbing/model/text.ts";
import { wrapStyled } from "../../output/columns.ts";
import { counted } from "../../output/numbers.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, dim, green } from "../../output/style.ts";
import { type Detail, firstLines, highlight, wrap } from "../frame/layout.ts";
import { type Piece, textPieces } from "../frame/scroll.ts";
import type { Size } from "../frame/terminal.ts";
import { type MarkOp, tally } from "./mark.ts";
import type { Marks } from "./marks.ts";
import { fullText, headingOf, looseName, mainBlocks } from "./row_text.ts";
import { isLive, type Row } from "./rows.ts";
import { SOURCE_LOOKS, standingOf } from "./standing.ts";

const OUTCOMES: Readonly<Record<MarkOp, string>> = {
  drop: "Will be dropped",
  fold: "Will be folded into a log, from which the agent can recall it",
  stub: "Will be cut to a stub that the agent can recall",
};

const PULL_REASONS: Readonly<Record<string, string>> = {
  "turn": "It goes with its turn",
  "tool-pair": "A call and its result go together",
  "stale-thinking": "Thinking is invalid once what is around it has changed",
};

/** More than the pane can show. */
const START_LENGTH = 20_000;

/** The pane that describes the row under the cursor. With a `match`, it shows that block from where it matches. */
export function rowDetail(
  marks: Marks,
  row: Row,
  { columns, rows }: Size,
  { match, note }: { match?: [Place, RegExp]; note?: string },
): Detail {
  const { session } = marks, remarks = [outcomeLine(marks, row), note && green(`+ Note: ${note}`)];
  const lines = remarks.flatMap((remark) => remark ? wrapStyled(remark, columns) : []);
  const places = (match ? [match[0]] : mainBlocks(row)).slice(0, Math.max(1, rows >> 1)), isRoomy = rows > 12;
  for (const [at, place] of places.entries()) {
    if (isRoomy && lines.length) lines.push("");
    const height = Math.max(1, Math.floor((rows - lines.length) / (places.length - at)));
    const text = match ? fullText(session, place) : startOf(session, row, place);
    const standsAlone = isRoomy || (height > 3 && text.trim().includes("\n"));
    const heading = row.kind === "block" ? "" : bold(headingOf(place)) + (standsAlone ? "\n" : " ");
    lines.push(...openingLines(heading, text, { columns, rows: height }, match?.[1]));
  }
  const remark = isLive(row) ? `${grouped(row.tokens)} tokens` : "not sent, so removing it saves nothing";
  return { title: titleOf(session, row), remark: dim(remark), lines };
}

/** Kept, since the pane is drawn at every key and a large session's text is on disk. */
function startOf(session: Session, { cache }: Row, place: Place): string {
  const starts = cache.starts ??= new Map();
  // Copied, since a slice would keep the whole text alive.
  return starts.getOrInsertComputed(place, () => structuredClone(opening(fullText(session, place), START_LENGTH)));
}

function openingLines(heading: string, text: string, { columns, rows }: Size, pattern?: RegExp): string[] {
  const found = pattern ? Math.max(0, text.search(pattern)) : 0;
  const from = Math.max(text.lastIndexOf("\n", found) + 1, found - (columns >> 1));
  const start = opening(text.slice(from).trim(), (rows + 1) * columns).split("\n", rows + 1).join("\n");
  const lines = wrapStyled(heading + wrap((from ? "…" : "") + start, Infinity).join("\n"), columns);
  return firstLines(lines, rows, columns).map((line) => highlight(line, pattern));
}

/** `Turn 12 · 8 steps · 2026-06-01 09:30` */
export function titleOf(session: Session, row: Row): string {
  const { turn, places: [first] } = row, { index, timestamp } = first.message;
  const steps = turn && stepsOf(turn.messages).reduce((sum, step) => sum + (logOf(session, step)?.steps ?? 1), 0);
  const facts = [steps && counted(steps, "step"), `@${index}`, timestamp && localTime(timestamp)];
  return bold(nameOf(row)) + dim(facts.filter(Boolean).map((fact) => ` · ${fact}`).join(""));
}

function nameOf(row: Row): string {
  if (row.turn) return `Turn ${row.turn.number}`;
  if (row.step) return isLog(row.step) ? "Log" : "Step";
  return row.parent ? headingOf(row.places[0]) : looseName(row);
}

function outcomeLine(marks: Marks, row: Row): string {
  const standing = standingOf(marks, row);
  if (!standing) return "";
  const { source, op, mark, pulledBy } = standing, { glyph, style } = SOURCE_LOOKS[source];
  if (op === "part") {
    const inside = tally(marks.within(row.places));
    return style(`${glyph} ${inside ? `Marked inside: ${inside}` : "Part of it goes with a mark"}`);
  }
  const cause = pulledBy ? PULL_REASONS[pulledBy] : mark?.advice && `Suggested: ${plainLine(mark.advice)}`;
  return style(`${glyph} ${OUTCOMES[op]}.${cause ? ` ${cause}` : ""}`);
}

/** Every block of a row, word for word. Where there are several, each has a heading, which a search passes over. */
export function rowPieces(session: Session, { places }: Row): Piece[] {
  return places.flatMap((place, at) => {
    const heading: Piece = { lines: () => [...at ? [""] : [], bold(headingOf(place))], text: () => "" };
    return [...places.length > 1 ? [heading] : [], ...textPieces(fullText(session, place))];
  });
}
