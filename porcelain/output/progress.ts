import { percent } from "./numbers.ts";
import { writeErr } from "./print.ts";

const QUIET_MS = 1000;

/** Runs some work, and shows on stderr how far it has come once the command has run for a second. */
export async function withProgress<T>(
  activity: string,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  let shownAt = 0;
  try {
    return await work((done, total) => {
      const now = performance.now();
      if (now < QUIET_MS) return;
      // A terminal redraws one line. A log gets a line now and then.
      const redraws = Deno.stderr.isTerminal();
      if (shownAt && now - shownAt < (redraws ? 100 : 2000)) return;
      shownAt = now;
      const text = `pare: ${activity}… ${percent(done, total)}`;
      writeErr(redraws ? `\r${text}\x1b[K` : `${text}\n`);
    });
  } finally {
    if (shownAt && Deno.stderr.isTerminal()) writeErr("\r\x1b[K");
  }
}
