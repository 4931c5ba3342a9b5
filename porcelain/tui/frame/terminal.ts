import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";
import { PareError } from "../../../plumbing/errors.ts";
import { writeAll } from "../../../plumbing/storage/open_files.ts";

export interface Size {
  readonly columns: number;
  readonly rows: number;
}

/** Where a line holds this, the terminal's own cursor is shown. */
export const CURSOR = "\x1b_pi:c\x07";

// The alternate screen, the wheel as arrow keys, bracketed paste, and no wrapping: a terminal that thinks an emoji wider
// than we do then spoils one row, not the screen. The mouse is left alone, so that text can still be selected.
const ENTER = "\x1b[?1049h\x1b[?1007h\x1b[?2004h\x1b[?7l\x1b[?25l";
const LEAVE = "\x1b[0m\x1b[?25h\x1b[?7h\x1b[?2004l\x1b[?1007l\x1b[?1049l";

// Escape and a quick next key arrive as Alt would send them. Only the search box has a use for Alt, to edit by words.
// deno-lint-ignore no-control-regex
const ESCAPE_THEN_KEY = /^\x1b[^bfd\x7f]$/;

const encoder = new TextEncoder();

/** The whole screen and the keyboard, between `open` and `close`. */
export class Terminal {
  /** With stdout in a pipe, as in `pare pick --json | jq`, the screen is drawn on stderr. */
  readonly #output = Deno.stdout.isTerminal() ? Deno.stdout : Deno.stderr;
  readonly #keys = new StdinBuffer();
  readonly #read = (chunk: string): void => this.#keys.process(chunk);
  #shown: readonly string[] = [];
  #isOpen = false;

  /** `onInput` is given one key's sequence, or one paste in its brackets, at a time. */
  constructor(onInput: (input: string) => void, readonly onLost: () => void) {
    this.#keys.on("data", (input) => (ESCAPE_THEN_KEY.test(input) ? [...input] : [input]).forEach(onInput));
    this.#keys.on("paste", (text) => onInput(`\x1b[200~${text}\x1b[201~`));
  }

  get size(): Size {
    const { columns, rows } = Deno.consoleSize();
    return { columns: columns || 80, rows: rows || 24 };
  }

  /** `paint` draws the first screen. It comes first, because setting up the keyboard's stream takes 10 ms. */
  open(paint: () => void): void {
    this.#isOpen = true;
    Deno.stdin.setRaw(true);
    this.send(ENTER);
    paint();
    // Unlike Deno.stdin, this stream can stop reading, and so takes no key from an agent that is resumed afterwards.
    process.stdin.setEncoding("utf8").setRawMode(true).on("data", this.#read).on("end", this.onLost).resume();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#keys.clear();
    try {
      process.stdin.off("data", this.#read).off("end", this.onLost).pause().setRawMode(false);
      Deno.stdin.setRaw(false);
      this.send(LEAVE);
    } catch { /* the terminal has hung up */ }
  }

  send(text: string): void {
    writeAll(this.#output, encoder.encode(text));
  }

  /** Makes the next `draw` repaint every row. */
  forget(): void {
    this.#shown = [];
  }

  /** Repaints the rows that changed, as one synchronised update. `cursor` is a row and a column. */
  draw(lines: readonly string[], cursor?: readonly [number, number]): void {
    if (!this.#isOpen) return;
    const changes = lines.map((line, row) => line === this.#shown[row] ? "" : `\x1b[${row + 1}H\x1b[0m\x1b[K${line}`);
    // A hidden cursor rests on the status line, where a slow write then shows its progress.
    const rest = cursor ? `\x1b[${cursor[0] + 1};${cursor[1] + 1}H\x1b[?25h` : `\x1b[${lines.length}H`;
    // That line is always repainted: Deno clears the cursor's line whenever it has loaded a module.
    this.#shown = lines.slice(0, -1);
    this.send(`\x1b[?2026h\x1b[?25l${changes.join("")}\x1b[0m${rest}\x1b[?2026l`);
  }
}

export function hasTerminal(): boolean {
  const hasScreen = (Deno.stdout.isTerminal() || Deno.stderr.isTerminal()) && Deno.env.get("TERM") !== "dumb";
  return hasScreen && Deno.stdin.isTerminal();
}

/** Throws unless there is a keyboard and a screen. `instead` says what does the job without them. */
export function requireTerminal(command: string, instead: string): void {
  if (!hasTerminal()) throw new PareError("usage", `${command} needs a terminal`, instead);
}
