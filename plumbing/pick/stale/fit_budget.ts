import { PareError } from "../../errors.ts";
import { logTokens } from "../../log/write_logs.ts";
import type { Block } from "../../model/block.ts";
import { threadPlaces } from "../../model/bodies.ts";
import { additionTokens, blockTokens } from "../../model/context_tokens.ts";
import type { Edit, LogSize } from "../../model/edit.ts";
import { PlaceMap } from "../../model/place_map.ts";
import type { Place, Session } from "../../model/session.ts";
import { stubText } from "../../plan/stub_text.ts";
import type { Rates } from "../../tokens/rates.ts";
import type { Cut, Trim } from "./cut.ts";
import type { KeepOptions } from "./find_cuts.ts";
import { type Scale, scaleAbove, scalesBelow } from "./scales.ts";
import { editsOf, narrationOf, usualTrim } from "./usual_trim.ts";

export interface FitOptions extends KeepOptions {
  /** The most context tokens that the result may have. */
  readonly budget: number;
  /** If the usual trim leaves fewer tokens than this, more is kept. */
  readonly fill: number;
  /** What of the conversation may leave the context, in this order, once the logs have nothing left to give. */
  readonly leaving: readonly ("answer" | "prompt")[];
  readonly nameIndex?: boolean;
  /** Who is sent the result, if that is not the session's own model. */
  readonly reader?: Reader;
}

/** The trim that a search has chosen. */
interface Choice {
  readonly trim: Trim;
  /** More room would change it. */
  readonly isBound?: boolean;
  /** No trim keeps less. */
  readonly isLeast?: boolean;
}

/** Close enough under the budget to stop pricing. */
const TOLERANCE = 0.02;
const TRIES = 10;
/** A result that leaves more of its room unused is built once more. */
const UNUSED = 0.05;

/**
 * What `build` makes of the trim that keeps the most within a budget. Trims are priced from their logs, and only the one
 * that is chosen is built. If the result shows that the price was off, the search goes on with that difference.
 */
export function fitBudget<Built extends { readonly tokens: number }>(
  session: Session,
  options: FitOptions,
  build: (edits: Edit[]) => Built,
): Built {
  const { budget, fill } = options, pricer = new Pricer(session, options.reader), usual = usualTrim(session, options);
  let error = 0, margin = 0, fitting: Built | undefined;
  while (true) {
    const { trim, isLeast, isBound } = choose(pricer, usual, options, budget - error - margin, fill - error - margin);
    const built = build(editsOf(session, trim));
    error = built.tokens - pricer.of(trim);
    if (built.tokens > budget) {
      if (fitting) return fitting;
      if (isLeast) throw new BudgetError(budget, built.tokens);
      // The margin grows, so that a few rounds reach the floor.
      margin = margin * 4 + 1 + budget * TOLERANCE / 4;
    } else if (fitting || !isBound || -error <= built.tokens * (UNUSED - TOLERANCE)) return built;
    else fitting = built;
  }
}

/** The fullest trim whose price is within `budget` and `fill`, or else the least. */
function choose(pricer: Pricer, usual: Trim, options: FitOptions, budget: number, fill: number): Choice {
  const { session } = pricer, whole: Trim = { ...usual, cuts: [] };
  if (pricer.of(whole) <= fill) return { trim: whole };
  if (pricer.fits(usual, budget)) {
    if (pricer.of(usual) >= fill) return { trim: usual };
    const scale = scaleAbove(session, usual, pricer.of(usual) - pricer.withoutLogs(usual));
    return { trim: largest(pricer, scale, usual, whole, fill), isBound: true };
  }
  let above = usual;
  for (const scale of scalesBelow(session, usual, options)) {
    const lowest = scale.at(0);
    if (pricer.fits(lowest, budget)) return { trim: largest(pricer, scale, lowest, above, budget), isBound: true };
    above = lowest;
  }
  return { trim: above, isLeast: true, isBound: true };
}

/** Searches a scale from `start`, which fits, to its end, which costs about as much as `end` and does not fit. */
function largest(pricer: Pricer, { most, at }: Scale, start: Trim, end: Trim, budget: number): Trim {
  const enough = budget * (1 - TOLERANCE), aim = budget * (1 - TOLERANCE / 2);
  let low = { amount: 0, trim: start, tokens: pricer.of(start) }, high = { amount: most, tokens: pricer.of(end) };
  for (let tries = 0; tries < TRIES && high.amount - low.amount > 1 && low.tokens < enough; tries++) {
    // Interpolation is quick where tokens grow evenly, and halving is sure where they do not.
    const share = tries % 3 === 2 ? 0.5 : (aim - low.tokens) / (high.tokens - low.tokens);
    const stride = Math.max(1, Math.round((high.amount - low.amount) * share));
    const amount = Math.min(high.amount - 1, low.amount + stride), trim = at(amount), tokens = pricer.of(trim);
    if (tokens <= budget) low = { amount, trim, tokens };
    else high = { amount, tokens };
  }
  return low.trim;
}

/** The model that is sent what a trim leaves. */
export interface Reader {
  readonly rates: Rates;
  /** Whether it gets this block, if the trim keeps it. */
  readonly gets: (block: Block) => boolean;
}

/** Tells the context tokens that a trim would leave, from the blocks that stay and the logs' entries. */
class Pricer {
  readonly #stubs = new WeakMap<Cut, number>();
  /** Trims that differ only in the size of their logs share their cuts. */
  readonly #narrated = new WeakMap<readonly Cut[], Cut[]>();
  readonly #prices = new WeakMap<Trim, number>();
  readonly #whole: number;

  constructor(readonly session: Session, readonly reader: Reader = { rates: session.rates, gets: () => true }) {
    this.#whole = this.#tokensOf(threadPlaces(session));
  }

  of(trim: Trim): number {
    return this.#prices.getOrInsertComputed(trim, () => this.withoutLogs(trim) + this.#logTokens(trim));
  }

  /** A trim that is too large even without its logs needs none written. */
  fits(trim: Trim, budget: number): boolean {
    return this.withoutLogs(trim) <= budget && this.of(trim) <= budget;
  }

  withoutLogs({ cuts }: Trim): number {
    let tokens = this.#whole;
    for (const cut of this.#withNarration(cuts)) tokens += this.#stubTokens(cut) - this.#tokensOf(cut.places);
    return tokens;
  }

  #withNarration(cuts: readonly Cut[]): Cut[] {
    return this.#narrated.getOrInsertComputed(cuts, () => cuts.concat(narrationOf(this.session, cuts)));
  }

  #tokensOf(places: readonly Place[]): number {
    const { reader } = this;
    return places.reduce((sum, { block }) => reader.gets(block) ? sum + blockTokens(reader, block) : sum, 0);
  }

  #stubTokens(cut: Cut): number {
    const { operation, place } = cut;
    if (operation.op !== "stub" || !this.reader.gets(place.block)) return 0;
    return this.#stubs.getOrInsertComputed(
      cut,
      () => additionTokens(this.reader, { kind: "note", text: stubText(this.session, place, operation) }),
    );
  }

  #logTokens({ cuts, detail, horizon }: Trim): number {
    const { session } = this, usual = { detail, horizon };
    const sizes = new PlaceMap<LogSize>(session), dropped = new PlaceMap<true>(session);
    for (const { operation, places } of this.#withNarration(cuts)) {
      const size = operation.op === "fold" && operation.keep !== undefined ? { ...usual, keep: operation.keep } : usual;
      for (const place of places) {
        if (operation.op === "fold") sizes.set(place, size);
        else if (operation.op === "drop") dropped.set(place, true);
      }
    }
    const isGone = (place: Place): boolean => sizes.has(place) || dropped.has(place);
    return logTokens(session, { sizes, isGone }, this.reader.rates);
  }
}

/** What a trim must keep is larger than the budget. */
export class BudgetError extends PareError {
  /** The least budget that would do. */
  readonly floor: number;

  /** Both are context tokens. */
  constructor(budget: number, floor: number) {
    super(
      "over-budget",
      `a budget of ${budget} tokens is below this session's floor of ${floor}: a trim always keeps the prompts, the ` +
        "instructions and the latest step",
      "Raise the budget, or cut whole turns first: `pare info` shows the heavy ones.",
    );
    this.floor = floor;
  }
}
