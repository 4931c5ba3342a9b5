import { breakdownOf } from "../../../plumbing/model/context_tokens.ts";
import { stackedBar } from "../../output/bars.ts";
import { clip, widthOf } from "../../output/columns.ts";
import { compact, percent } from "../../output/numbers.ts";
import { plain, plainLine } from "../../output/plain.ts";
import { dim, yellow } from "../../output/style.ts";
import { fit, highlight, pointer, reversed, spread } from "../frame/layout.ts";
import type { Marks } from "./marks.ts";
import { labelOf } from "./row_text.ts";
import { depthOf, isLive, placeTokens, type Row } from "./rows.ts";
import { SOURCE_LOOKS, type Standing, standingOf } from "./standing.ts";

/** What all rows of one drawing share. */
interface RowsLook {
  readonly marks: Marks;
  readonly width: number;
  /** The tokens of the whole context, and of the row whose bar is full. */
  readonly total: number;
  readonly heaviest: number;
  readonly pattern?: RegExp;
}

interface RowState {
  readonly isCurrent: boolean;
  readonly isSelected: boolean;
  readonly isOpen: boolean;
}

/** Stands in a bar for what the marks take away. */
export const REMOVED = "╌";
const SHORTEST_ADVICE = 20;

/** `> ● drop ▸ 12 Fix the build     12k  6% ████╌╌` */
export function rowLine(look: RowsLook, row: Row, state: RowState): string {
  const { marks, width, pattern } = look, ends = [row.places[0], row.places.at(-1)!];
  const key = [...ends.map((place) => marks.revisionAt(place)), width, ...Object.values(state), pattern].join();
  // A turn's line sums up hundreds of blocks, and a key changes few lines.
  if (row.cache.line?.key !== key) row.cache.line = { key, text: drawLine(look, row, state) };
  return row.cache.line.text;
}

function drawLine(look: RowsLook, row: Row, { isCurrent, isSelected, isOpen }: RowState): string {
  const { marks, width, pattern } = look, { session } = marks, standing = standingOf(marks, row);
  const digits = String(session.turns.length).length, depth = depthOf(row);
  const arrow = row.kind === "block" ? " " : isOpen ? "▾" : "▸";
  const lead = depth
    ? `${" ".repeat(2 * depth + digits - 1)}${arrow} `
    : `${arrow} ${String(row.turn?.number ?? "").padStart(digits)} `;
  const weight = weightOf(look, row), room = width - 10 - widthOf(weight);
  const isGone = !isLive(row) || standing?.op === "drop" || standing?.op === "fold";
  const label = isGone ? dim(plain(labelOf(session, row))) : labelOf(session, row);
  const text = fit(spread(dim(lead) + label, adviceOf(row, standing, room, widthOf(lead + label)), room), room);
  const shown = isSelected ? reversed(highlight(plain(text), pattern)) : highlight(text, pattern);
  return `${pointer(isCurrent)} ${badgeOf(standing)} ${shown} ${weight}`;
}

function badgeOf(standing: Standing | undefined): string {
  if (!standing) return " ".repeat(6);
  const { glyph, style } = SOURCE_LOOKS[standing.source];
  return style(`${glyph} ${standing.op}`);
}

/** The detail has the whole reason. A trim's would repeat on every row, and are left to it. */
function adviceOf({ parent }: Row, standing: Standing | undefined, room: number, taken: number): string {
  const { advice, edit } = standing?.mark ?? {};
  if (!parent || standing?.source !== "suggested" || edit?.reason) return "";
  const width = Math.max(room - taken - 2, room > 60 ? Math.floor(room * 0.4) : 0);
  return width < SHORTEST_ADVICE ? "" : yellow(clip(plainLine(advice!), width));
}

function weightOf({ marks, width, total, heaviest }: RowsLook, row: Row): string {
  const barWidth = Math.max(0, Math.min(24, Math.floor((width - 32) / 4)));
  if (!isLive(row)) return dim(fit(" not sent", 11 + barWidth));
  const kept = breakdownOf(marks.session, []);
  for (const place of row.places) {
    if (!marks.isStale(place)) kept[place.block.kind] += placeTokens(marks.session, place) - marks.savingAt(place);
  }
  const length = Math.min(barWidth, Math.round(barWidth * row.tokens / (heaviest || 1)));
  const bar = length ? stackedBar(kept, heaviest, barWidth).trimEnd() : "";
  const gone = dim(REMOVED.repeat(Math.max(0, length - widthOf(bar))));
  const share = row.tokens * 200 >= total ? percent(row.tokens, total) : "";
  return `${compact(row.tokens).padStart(5)} ${dim(share.padStart(4))} ${fit(bar + gone, barWidth)}`;
}
