import { wrapStyled } from "../../output/columns.ts";
import { plain } from "../../output/plain.ts";
import type { Searchable } from "./finder.ts";
import { wrap } from "./layout.ts";
import type { Movable } from "./screen.ts";
import type { Size } from "./terminal.ts";

/** Part of a long text. Only the pieces in view are ever wrapped. */
export interface Piece {
  /** At least one line, safe for a terminal. */
  lines(width: number): readonly string[];
  /** What a search looks at. */
  text(): string;
}

const LONGEST_PIECE = /[^\n]{1,4000}(?:\r?\n)?|\n/gu;

/** Transcript text, wrapped. */
export function textPieces(text: string): Piece[] {
  const pieces = text.match(LONGEST_PIECE) ?? [];
  return pieces.map((piece) => ({ lines: (width) => wrap(piece.trimEnd(), width), text: () => piece }));
}

/** Lines that are already safe for a terminal. `shape` makes each fit. */
export function linePieces(lines: readonly string[], shape = wrapStyled): Piece[] {
  return lines.map((line) => ({ lines: (width) => shape(line, width), text: () => plain(line) }));
}

/** A window on pieces of text. Its cost follows the window's size, not the text's. */
export class Scroll implements Movable, Searchable {
  #pieces: readonly Piece[];
  #size: Size = { columns: 80, rows: 24 };
  readonly #wrapped = new Map<number, readonly string[]>();
  /** The first line in view. */
  #piece = 0;
  #line = 0;
  /** The piece that a search found, which near the end is not the first in view. */
  #found: number | undefined;
  /** The view stays at the end as the text grows or the window changes. */
  isPinned = false;

  constructor(pieces: readonly Piece[], readonly pattern: () => RegExp | undefined) {
    this.#pieces = pieces;
  }

  get page(): number {
    return Math.max(1, this.#size.rows - 1);
  }

  /** `all`, `top`, `end` or a percentage. */
  get progress(): string {
    const atTop = !this.#piece && !this.#line;
    if (this.#showsEnd()) return atTop ? "all" : "end";
    return atTop ? "top" : `${Math.floor(100 * this.#piece / this.#pieces.length)}%`;
  }

  replace(pieces: readonly Piece[]): void {
    this.#pieces = pieces;
    this.#wrapped.clear();
  }

  move(steps: number): void {
    this.#found = undefined;
    if (Number.isFinite(steps)) this.#shift(steps);
    else [this.#piece, this.#line] = [steps > 0 ? this.#pieces.length : 0, 0];
    this.isPinned = steps > 0 && this.#showsEnd();
    this.#fillWindow();
  }

  draw(size: Size): string[] {
    if (size.columns !== this.#size.columns) this.#wrapped.clear();
    this.#size = size;
    if (this.isPinned || this.#piece >= this.#pieces.length) [this.#piece, this.#line] = [this.#pieces.length, 0];
    else this.#line = Math.min(this.#line, this.#linesOf(this.#piece).length - 1);
    this.#fillWindow();
    return this.#take(size.rows);
  }

  count(): number {
    return this.#pieces.length;
  }

  text(piece: number): string {
    return this.#pieces[piece].text();
  }

  position(): number {
    return this.#found ?? this.#piece;
  }

  /** Shows the first line of a piece that has the first of `patterns`, or failing that the next, or else its start. */
  show(piece: number, patterns: readonly RegExp[] = [this.pattern()!]): void {
    const lines = this.#linesOf(piece).map(plain);
    const firstMatches = patterns.map((pattern) => lines.findIndex((text) => text.search(pattern) >= 0));
    const line = firstMatches.find((at) => at >= 0) ?? 0;
    [this.#piece, this.#line, this.#found, this.isPinned] = [piece, line, piece, false];
    this.#shift(-(this.#size.rows >> 2));
  }

  bookmark(): () => void {
    const saved = [this.#piece, this.#line, this.#found, this.isPinned] as const;
    return () => void ([this.#piece, this.#line, this.#found, this.isPinned] = saved);
  }

  #linesOf(piece: number): readonly string[] {
    return this.#wrapped.getOrInsertComputed(piece, () => this.#pieces[piece].lines(this.#size.columns));
  }

  #shift(steps: number): void {
    this.#line += steps;
    while (this.#line < 0 && this.#piece > 0) this.#line += this.#linesOf(--this.#piece).length;
    this.#line = Math.max(0, this.#line);
    while (this.#piece < this.#pieces.length && this.#line >= this.#linesOf(this.#piece).length) {
      this.#line -= this.#linesOf(this.#piece++).length;
    }
    if (this.#piece === this.#pieces.length) this.#line = 0;
  }

  #showsEnd(): boolean {
    return this.#take(this.#size.rows + 1).length <= this.#size.rows;
  }

  /** Scrolls back if the window reaches past the end. */
  #fillWindow(): void {
    this.#shift(this.#take(this.#size.rows).length - this.#size.rows);
  }

  #take(count: number): string[] {
    const lines: string[] = [];
    for (let piece = this.#piece, from = this.#line; piece < this.#pieces.length && lines.length < count; from = 0) {
      lines.push(...this.#linesOf(piece++).slice(from, from + count - lines.length));
    }
    return lines;
  }
}
