import { wrapStyled } from "../../output/columns.ts";
import { plain } from "../../output/plain.ts";
import type { Searchable } from "./finder.ts";
import { wrap } from "./layout.ts";
import type { Movable } from "./screen.ts";
import type { Size } from "./terminal.ts";

/** A long text in pieces, of which only those in view are ever wrapped. */
export interface Pieces {
  readonly count: number;
  /** At least one line, safe for a terminal. */
  lines(piece: number, width: number): readonly string[];
  /** What a search looks at. */
  text(piece: number): string;
}

const LONGEST_PIECE = /[^\n]{1,4000}(?:\r?\n)?|\n/gu;

/** Transcript text, wrapped. */
export function textPieces(text: string): Pieces {
  const pieces = text.match(LONGEST_PIECE) ?? [];
  return { count: pieces.length, lines: (at, width) => wrap(pieces[at].trimEnd(), width), text: (at) => pieces[at] };
}

/** Lines that are already safe for a terminal. `shape` makes each fit. */
export function linePieces(lines: readonly string[], shape = wrapStyled): Pieces {
  return { count: lines.length, lines: (at, width) => shape(lines[at], width), text: (at) => plain(lines[at]) };
}

/** A window on pieces of text. Its cost follows the window's size, not the text's. */
export class Scroll implements Movable, Searchable {
  #pieces: Pieces;
  #size: Size = { columns: 80, rows: 24 };
  readonly #wrapped = new Map<number, readonly string[]>();
  /** The first line in view. */
  #piece = 0;
  #line = 0;
  /** The piece that a search found, which near the end is not the first in view. */
  #found: number | undefined;
  /** The view stays at the end as the text grows or the window changes. */
  #pinned = false;

  constructor(pieces: Pieces, readonly pattern: () => RegExp | undefined) {
    this.#pieces = pieces;
  }

  get page(): number {
    return Math.max(1, this.#size.rows - 1);
  }

  get isPinned(): boolean {
    return this.#pinned;
  }

  /** `all`, `top`, `end` or a percentage. */
  get progress(): string {
    const atTop = !this.#piece && !this.#line;
    if (this.#take(this.#size.rows + 1).length <= this.#size.rows) return atTop ? "all" : "end";
    return atTop ? "top" : `${Math.floor(100 * this.#piece / this.#pieces.count)}%`;
  }

  replace(pieces: Pieces): void {
    this.#pieces = pieces;
    this.#wrapped.clear();
  }

  move(steps: number): void {
    this.#found = undefined;
    if (Number.isFinite(steps)) this.#shift(steps);
    else [this.#piece, this.#line] = [steps > 0 ? this.#pieces.count : 0, 0];
    this.#pinned = steps > 0 && this.#take(this.#size.rows + 1).length <= this.#size.rows;
    this.#fillWindow();
  }

  draw(size: Size): string[] {
    if (size.columns !== this.#size.columns) this.#wrapped.clear();
    this.#size = size;
    if (this.#pinned || this.#piece >= this.#pieces.count) [this.#piece, this.#line] = [this.#pieces.count, 0];
    else this.#line = Math.min(this.#line, this.#linesOf(this.#piece).length - 1);
    this.#fillWindow();
    return this.#take(size.rows);
  }

  count(): number {
    return this.#pieces.count;
  }

  text(piece: number): string {
    return this.#pieces.text(piece);
  }

  position(): number {
    return this.#found ?? this.#piece;
  }

  /** Shows the first line of a piece that has the first of `patterns`, or failing that the next, or else its start. */
  show(piece: number, patterns: readonly RegExp[] = [this.pattern()!]): void {
    const lines = this.#linesOf(piece).map(plain);
    const line =
      patterns.map((pattern) => lines.findIndex((text) => text.search(pattern) >= 0)).find((at) => at >= 0) ?? 0;
    [this.#piece, this.#line, this.#found, this.#pinned] = [piece, line, piece, false];
    this.#shift(-(this.#size.rows >> 2));
  }

  bookmark(): () => void {
    const saved = [this.#piece, this.#line, this.#found, this.#pinned] as const;
    return () => void ([this.#piece, this.#line, this.#found, this.#pinned] = saved);
  }

  #linesOf(piece: number): readonly string[] {
    return this.#wrapped.getOrInsertComputed(piece, () => this.#pieces.lines(piece, this.#size.columns));
  }

  #shift(steps: number): void {
    this.#line += steps;
    while (this.#line < 0 && this.#piece > 0) this.#line += this.#linesOf(--this.#piece).length;
    this.#line = Math.max(0, this.#line);
    while (this.#piece < this.#pieces.count && this.#line >= this.#linesOf(this.#piece).length) {
      this.#line -= this.#linesOf(this.#piece++).length;
    }
    if (this.#piece === this.#pieces.count) this.#line = 0;
  }

  /** Scrolls back if the window reaches past the end. */
  #fillWindow(): void {
    this.#shift(this.#take(this.#size.rows).length - this.#size.rows);
  }

  #take(count: number): string[] {
    const lines: string[] = [];
    for (let piece = this.#piece, from = this.#line; piece < this.#pieces.count && lines.length < count; from = 0) {
      lines.push(...this.#linesOf(piece++).slice(from, from + count - lines.length));
    }
    return lines;
  }
}
