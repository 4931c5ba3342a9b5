import { placesOfEdit } from "../../../plumbing/model/bodies.ts";
import type { Place, Session } from "../../../plumbing/model/session.ts";
import { stepAt } from "../../../plumbing/model/steps.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { adding, addressOf, isMarkOp, type Mark, MARK_OPS, type MarkChange, type MarkOp } from "./mark.ts";
import { placeTokens } from "./rows.ts";

/** What a mark does to one block. */
export interface Effect {
  readonly mark: Mark;
  readonly op: MarkOp;
  /** Set if the block was not marked itself: `turn` or `tool-pair`. */
  readonly pulledBy?: string;
}

type Reach = { readonly place: Place; readonly effect: Effect }[];

/** Roughly the tokens of the line that stands for a folded step or a stubbed block. */
const PLACEHOLDER_TOKENS = 25;

/**
 * The marks, their history, and what they pull in. Each mark is closed by itself, which gives the same as closing them
 * together, so a change costs as much as the blocks that it touches and no more.
 */
export class Marks {
  /** A running estimate of what the marks take away. It knows nothing of repairs and notes. */
  readonly removed = { turns: 0, tokens: 0 };
  /** The addresses of the thinking that cannot stay either, as of the last measurement. */
  #staleThinking: ReadonlySet<number> = new Set();
  #measurements = 0;
  /** By turn, how often the effects in it have changed. */
  readonly #revisions = new Map<number | null, number>();
  readonly #marks = new Map<number, { readonly mark: Mark; readonly reach: Reach }>();
  /** By message and block, the strongest first. */
  readonly #effects: (Effect[] | undefined)[][] = [];
  readonly #done: MarkChange[][] = [];
  #undone: MarkChange[][] = [];

  /** `onChange` hears of every change after the first marks. */
  constructor(
    readonly session: Session,
    first: readonly Mark[],
    readonly onChange: (changes: readonly MarkChange[]) => void,
  ) {
    // The first question about a step indexes them all, which must not wait for a key.
    stepAt(session, session.messages[0], 0);
    for (const mark of first) this.#set(adding(mark));
  }

  get count(): number {
    return this.#marks.size;
  }

  get isChanged(): boolean {
    return this.#done.length > 0;
  }

  all(): Mark[] {
    return [...this.#marks.values()].map(({ mark }) => mark);
  }

  /** The marks that name these blocks, or their whole messages. */
  within(places: readonly Place[]): Mark[] {
    const found = new Set<Mark>();
    for (const { message, at } of places) {
      for (const { mark, pulledBy } of this.#effects[message.index]?.[at] ?? []) if (!pulledBy) found.add(mark);
    }
    return [...found];
  }

  at(address: number): Mark | undefined {
    return this.#marks.get(address)?.mark;
  }

  effectOn({ message, at }: Place): Effect | undefined {
    return this.#effects[message.index]?.[at]?.[0];
  }

  setStaleThinking(addresses: ReadonlySet<number>): void {
    this.#staleThinking = addresses;
    this.#measurements++;
  }

  /** A number that grows whenever anything about the marks in this block's turn changes. */
  revisionAt({ message }: Place): number {
    return this.#measurements + (this.#revisions.get(message.turn) ?? 0);
  }

  isStale({ message: { index }, at }: Place): boolean {
    return this.#staleThinking.has(addressOf({ index, block: at }));
  }

  /** About how many of a block's context tokens the marks take away. */
  savingAt(place: Place): number {
    const effect = this.effectOn(place);
    if (!effect) return 0;
    const tokens = placeTokens(this.session, place);
    const leavesLine = effect.op === "stub" || (effect.op === "fold" && place.block.kind === "call");
    return Math.max(0, tokens - (leavesLine ? PLACEHOLDER_TOKENS + ((effect.mark.edit.keep ?? 0) >> 2) : 0));
  }

  /** Makes changes that one `undo` takes back. */
  change(changes: readonly MarkChange[]): void {
    if (!changes.length) return;
    this.#done.push(this.#apply(changes));
    this.#undone = [];
  }

  /** Says whether there was anything to undo. */
  undo(): boolean {
    return this.#replay(this.#done, this.#undone);
  }

  redo(): boolean {
    return this.#replay(this.#undone, this.#done);
  }

  #replay(from: MarkChange[][], to: MarkChange[][]): boolean {
    const changes = from.pop();
    if (changes) to.push(this.#apply(changes));
    return changes !== undefined;
  }

  /** Returns the changes that lead back. */
  #apply(changes: readonly MarkChange[]): MarkChange[] {
    const inverse = changes.map((change) => this.#set(change)).reverse();
    this.onChange(changes);
    return inverse;
  }

  #set([address, mark]: MarkChange): MarkChange {
    const old = this.#marks.get(address);
    for (const { place, effect } of old?.reach ?? []) this.#update(place, (all) => all.filter((one) => one !== effect));
    this.#marks.delete(address);
    if (mark) {
      const reach = reachOf(this.session, mark);
      for (const { place, effect } of reach) this.#update(place, (all) => [...all, effect].sort(strongestFirst));
      this.#marks.set(address, { mark, reach });
    }
    return [address, old?.mark];
  }

  #update(place: Place, change: (effects: Effect[]) => Effect[]): void {
    const { removed } = this, { index, turn } = place.message, effects = this.#effects[index] ??= [];
    this.#revisions.set(turn, (this.#revisions.get(turn) ?? 0) + 1);
    removed.tokens -= this.savingAt(place);
    removed.turns -= this.#endsTurn(place);
    effects[place.at] = change(effects[place.at] ?? []);
    removed.tokens += this.savingAt(place);
    removed.turns += this.#endsTurn(place);
  }

  #endsTurn(place: Place): number {
    const { message, at } = place;
    if (at > 0 || message.turn === null || this.session.turns[message.turn].anchor !== message) return 0;
    const { op, mark } = this.effectOn(place) ?? {};
    return Number(op === "drop" && mark?.edit.block === undefined);
  }
}

/** The blocks that a mark reaches, with what it does to each. */
function reachOf(session: Session, mark: Mark): Reach {
  const reach: Reach = [];
  for (const edit of pairClosure(session, [mark.edit])) {
    if (!isMarkOp(edit.op)) continue;
    const effect = { mark, op: edit.op, pulledBy: addressOf(edit) === addressOf(mark.edit) ? undefined : edit.reason };
    for (const place of placesOfEdit(session, edit)) reach.push({ place, effect });
  }
  return reach;
}

function strongestFirst(a: Effect, b: Effect): number {
  const rank = ({ op, mark, pulledBy }: Effect): number =>
    4 * MARK_OPS.indexOf(op) + 2 * Number(mark.edit.block === undefined) + Number(!pulledBy);
  return rank(b) - rank(a);
}
