import assert from "node:assert/strict";

/** What a property's check returns for an input that gives it nothing to check. */
export const SKIPPED = Symbol("skipped");

/** Counts the inputs that a property skips. One that skips most of them would pass without showing anything. */
export class Skips {
  #runs = 0;
  #skipped = 0;

  count(outcome: unknown): void {
    this.#runs++;
    if (outcome === SKIPPED) this.#skipped++;
  }

  assertFew(): void {
    assert(this.#skipped <= this.#runs * 0.4, `${this.#skipped} of ${this.#runs} inputs were skipped`);
  }
}
