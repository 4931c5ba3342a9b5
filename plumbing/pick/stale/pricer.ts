import { logTokens } from "../../log/write_logs.ts";
import type { Block } from "../../model/block.ts";
import { threadPlaces } from "../../model/bodies.ts";
import { additionTokens, blockTokens } from "../../model/context_tokens.ts";
import type { LogSize } from "../../model/edit.ts";
import type { Place, Session } from "../../model/session.ts";
import { stubText } from "../../plan/stub_text.ts";
import type { Rates } from "../../tokens/rates.ts";
import type { Cut, Trim } from "./cut.ts";
import { withNarration } from "./with_narration.ts";

/** The model that is sent what a trim leaves. */
export interface Reader {
  readonly rates: Rates;
  /** Whether it gets this block, if the trim keeps it. */
  readonly gets: (block: Block) => boolean;
}

/** Tells the context tokens that a trim would leave, from the blocks that stay and the logs' entries. */
export class Pricer {
  readonly #reader: Reader;
  readonly #stubs = new WeakMap<Cut, number>();
  readonly #prices = new WeakMap<Trim, number>();
  readonly #whole: number;

  constructor(readonly session: Session, reader: Reader = { rates: session.rates, gets: () => true }) {
    this.#reader = reader;
    this.#whole = this.#tokensOf(threadPlaces(session));
  }

  of(trim: Trim): number {
    return this.#prices.getOrInsertComputed(trim, () => this.withoutLogs(trim) + this.#logTokens(trim));
  }

  /** A trim that is too large even without its logs needs none written. */
  fits(trim: Trim, budget: number): boolean {
    return this.withoutLogs(trim) <= budget && this.of(trim) <= budget;
  }

  withoutLogs(trim: Trim): number {
    let tokens = this.#whole;
    for (const cut of withNarration(this.session, trim.cuts)) {
      tokens += this.#stubTokens(cut) - this.#tokensOf(cut.places);
    }
    return tokens;
  }

  #tokensOf(places: readonly Place[]): number {
    const reader = this.#reader;
    return places.reduce((sum, { block }) => reader.gets(block) ? sum + blockTokens(reader, block) : sum, 0);
  }

  #stubTokens(cut: Cut): number {
    const { operation, place } = cut;
    if (operation.op !== "stub" || !this.#reader.gets(place.block)) return 0;
    return this.#stubs.getOrInsertComputed(
      cut,
      () => additionTokens(this.#reader, { kind: "note", text: stubText(this.session, place, operation) }),
    );
  }

  #logTokens({ cuts, detail, horizon }: Trim): number {
    const sizes = new Map<Block, LogSize>(), gone = new Set<Block>();
    for (const { operation, places } of withNarration(this.session, cuts)) {
      if (operation.op === "stub") continue;
      const size = operation.op === "fold" && { detail, horizon, ...operation };
      for (const { block } of places) {
        gone.add(block);
        if (size) sizes.set(block, size);
      }
    }
    return logTokens(this.session, sizes, ({ block }) => gone.has(block), this.#reader.rates);
  }
}
