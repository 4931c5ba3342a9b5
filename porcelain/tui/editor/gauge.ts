import type { Selection } from "../../../plumbing/model/selection.ts";
import { FORGOTTEN, type Session } from "../../../plumbing/model/session.ts";
import { grouped } from "../../../plumbing/model/text.ts";
import { counted, percent } from "../../output/numbers.ts";
import { bold, dim, green } from "../../output/style.ts";
import { spread } from "../frame/layout.ts";
import type { GaugeReply, GaugeRequest } from "./gauge_worker.ts";
import { adding, type Figures, figuresOf, type MarkChange } from "./mark.ts";
import type { Marks } from "./marks.ts";

/**
 * The size of the fork that the marks would give. Measuring it walks the whole session, so a worker does that, and until
 * it answers the size is its last answer moved by the marks' own estimate.
 */
export class Gauge {
  readonly before: Figures;
  readonly #worker = new Worker(new URL("./gauge_worker.ts", import.meta.url), { type: "module" });
  /** The last exact size, and the estimate of what the marks removed at that time. */
  #known: { readonly after: Figures; readonly removed: Figures };
  #serial = 0;
  isExact: boolean;

  /** `onMeasure` is called when the size has become exact. */
  constructor(session: Session, readonly marks: Marks, rest: readonly Selection[], onMeasure: () => void) {
    this.before = figuresOf(session);
    this.#known = { after: this.before, removed: { turns: 0, tokens: 0 } };
    this.#worker.onmessage = ({ data: { serial, after, staleThinking } }: MessageEvent<GaugeReply>): void => {
      if (serial !== this.#serial) return;
      this.#known = { after, removed: { ...marks.removed } };
      this.isExact = true;
      marks.setStaleThinking(staleThinking);
      onMeasure();
    };
    const { agent, path, id, source: { size }, messages } = session;
    const liveOnly = messages.some(({ type }) => type === FORGOTTEN);
    const start = { agent: agent.name, path, id, size, messageCount: messages.length, liveOnly, rest };
    this.#post(marks.all().map(adding), start);
    this.isExact = !marks.count && !rest.length;
  }

  get after(): Figures {
    const { after, removed } = this.#known;
    const moved = (key: keyof Figures): number => Math.max(0, after[key] + removed[key] - this.marks.removed[key]);
    return { turns: moved("turns"), tokens: moved("tokens") };
  }

  update(changes: readonly MarkChange[]): void {
    this.isExact = false;
    this.#post(changes);
  }

  dispose(): void {
    this.#worker.terminate();
  }

  #post(changes: readonly MarkChange[], start?: GaugeRequest["start"]): void {
    const edits = changes.map(([address, mark]) => [address, mark?.edit] as const);
    this.#worker.postMessage({ serial: ++this.#serial, edits, start } satisfies GaugeRequest);
  }
}

/** `Turns 24 → 21   Tokens 212,400 → 31,900 (85% less)`, with `~` before a figure that is still an estimate. */
export function sizeLine({ before, after, isExact, marks }: Gauge, mode: string, columns: number): string {
  const change = (label: string, key: keyof Figures): string => {
    const now = `${dim(label)} ${grouped(before[key])}`;
    if (after[key] === before[key] && !marks.count) return now;
    return `${now} → ${isExact ? "" : "~"}${bold(grouped(after[key]))}`;
  };
  const saved = before.tokens - after.tokens, less = saved > 0 ? green(` (${percent(saved, before.tokens)} less)`) : "";
  const remark = mode || (marks.count ? counted(marks.count, "mark") : "");
  return spread(` ${change("Turns", "turns")}   ${change("Tokens", "tokens")}${less}`, `${remark} `, columns);
}
