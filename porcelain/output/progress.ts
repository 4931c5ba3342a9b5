import { percent } from "./numbers.ts";
import { writeErr } from "./print.ts";

const QUIET_MS = 1000;

/** Shows on stderr how far some work has come, once the command has run for a second. */
export class Progress {
  #shownAt = 0;

  constructor(readonly activity: string) {}

  /** It can be passed on as an `onProgress`. */
  readonly show = (done: number, total: number): void => {
    const now = performance.now();
    if (now < QUIET_MS) return;
    // A terminal redraws one line. A log gets a line now and then.
    const redraws = Deno.stderr.isTerminal();
    if (this.#shownAt && now - this.#shownAt < (redraws ? 100 : 2000)) return;
    this.#shownAt = now;
    const text = `pare: ${this.activity}… ${percent(done, total)}`;
    writeErr(redraws ? `\r${text}\x1b[K` : `${text}\n`);
  };

  [Symbol.dispose](): void {
    if (this.#shownAt && Deno.stderr.isTerminal()) writeErr("\r\x1b[K");
  }
}
