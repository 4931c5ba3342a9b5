import type { Movable } from "./screen.ts";

/** The cursor stays this many rows from an edge that can still scroll. */
const MARGIN = 2;

/** A position in a list of rows, and the part of the list that is in view. */
export class Cursor implements Movable {
  at = 0;
  page = 1;
  #top = 0;
  #hasJumped = false;

  /** The cursor passes over the rows that are not stops, such as headings. */
  constructor(readonly length: () => number, readonly isStop: (position: number) => boolean = () => true) {}

  move(steps: number): void {
    this.#goToStop(this.at + steps, Math.sign(steps));
  }

  /** A position that is out of view comes to the middle. */
  moveTo(position: number): void {
    this.#goToStop(position, 1);
    this.#hasJumped = true;
  }

  /** The positions to draw in `height` rows. */
  window(height: number): number[] {
    const { at } = this, margin = Math.min(MARGIN, (height - 1) >> 1), length = this.length();
    const top = this.#hasJumped && (at < this.#top || at >= this.#top + height)
      ? at - (height >> 1)
      : Math.max(Math.min(this.#top, at - margin), at + margin + 1 - height);
    this.page = Math.max(1, height - 1);
    this.#top = Math.max(0, Math.min(top, length - height));
    this.#hasJumped = false;
    return Array.from({ length: Math.min(height, length - this.#top) }, (_, row) => this.#top + row);
  }

  /** Goes to the first stop from `position` on in this direction, or else to the nearest one the other way. */
  #goToStop(position: number, direction: number): void {
    const last = this.length() - 1, from = Math.max(0, Math.min(last, position));
    for (const step of [direction, -direction]) {
      for (this.at = from; this.at >= 0 && this.at <= last; this.at += step) if (this.isStop(this.at)) return;
    }
    this.at = 0;
  }
}
