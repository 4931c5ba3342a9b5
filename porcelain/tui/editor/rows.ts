import { placesOf } from "../../../plumbing/model/bodies.ts";
import { blockTokens } from "../../../plumbing/model/context_tokens.ts";
import type { Message, Place, Session, Turn } from "../../../plumbing/model/session.ts";
import { placesOfStep, type Step, stepAt } from "../../../plumbing/model/steps.ts";
import { isSummary } from "../../../plumbing/read/current_branch.ts";

/** One line of the editor. `loose` holds blocks that belong to no turn, such as a summary. */
export interface Row {
  readonly kind: "turn" | "loose" | "step" | "block";
  /** The blocks that it stands for. There is at least one. */
  readonly places: readonly Place[];
  /** Context tokens. */
  readonly tokens: number;
  readonly parent?: Row;
  readonly turn?: Turn;
  readonly step?: Step;
  /** What is worked out once, since the screen is drawn at every key. */
  readonly cache: {
    children?: readonly Row[];
    label?: string;
    line?: { readonly key: string; readonly text: string };
    starts?: Map<Place, string>;
  };
}

export function placeTokens(session: Session, { message, block }: Place): number {
  return message.live ? blockTokens(session, block) : 0;
}

function rowOf(session: Session, kind: Row["kind"], places: readonly Place[], rest: Partial<Row> = {}): Row {
  const tokens = places.reduce((sum, place) => sum + placeTokens(session, place), 0);
  return { kind, places, tokens, cache: {}, ...rest };
}

/** What is sent outside turns, as one row, and then the turns and summaries in file order. */
export function topRows(session: Session): Row[] {
  const rows: Row[] = [], setUp: Message[] = [];
  for (const message of session.messages) {
    const turn = message.turn === null ? undefined : session.turns[message.turn];
    if (turn) {
      if (turn.messages[0] === message) rows.push(rowOf(session, "turn", placesOf(turn.messages), { turn }));
    } else if (isSummary(message)) rows.push(rowOf(session, "loose", placesOf([message])));
    else if (message.live) setUp.push(message);
  }
  return [rowOf(session, "loose", placesOf(setUp)), ...rows].filter(({ places }) => places.length);
}

/** What a row opens into, in file order. The same rows are returned each time. */
export function childrenOf(session: Session, parent: Row): readonly Row[] {
  if (parent.cache.children) return parent.cache.children;
  const seen = new Set<Step>();
  return parent.cache.children = (parent.kind === "block" ? [] : parent.places).flatMap((place) => {
    const step = parent.kind === "step" ? undefined : stepAt(session, place.message, place.at);
    if (!step) return rowOf(session, "block", [place], { parent });
    if (seen.has(step)) return [];
    seen.add(step);
    return rowOf(session, "step", placesOfStep(step), { parent, step });
  });
}

export function depthOf({ parent }: Row): number {
  return parent ? depthOf(parent) + 1 : 0;
}

export function topOf(row: Row): Row {
  return row.parent ? topOf(row.parent) : row;
}

export function isLive({ places }: Row): boolean {
  return places.some(({ message }) => message.live);
}

export function isSamePlace(a: Place, b: Place): boolean {
  return a.message === b.message && a.at === b.at;
}
