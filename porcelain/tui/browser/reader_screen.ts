import { type Entry, entryOf, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import { keywordsOf } from "../../../plumbing/find/search/query.ts";
import type { Session, SessionFile } from "../../../plumbing/model/session.ts";
import { ConversationReader, type Moment } from "../../../plumbing/recall/whole_conversation.ts";
import { currentSettings } from "../../cli/current_settings.ts";
import { resumableOfEntry } from "../../cli/resume_session.ts";
import { wrapStyled } from "../../output/columns.ts";
import { dim, yellow } from "../../output/style.ts";
import { followSession } from "../../reading/follow_session.ts";
import { type Passage, passagesAround, passagesOf, passageText } from "../../reading/passages.ts";
import { headerFacts, passageLines } from "../../reading/reader_lines.ts";
import { App } from "../frame/app.ts";
import { patternOf, titleLine } from "../frame/layout.ts";
import { Pager } from "../frame/pager.ts";
import { linePieces } from "../frame/scroll.ts";
import { editingBindings, sessionBindings } from "../session_bindings.ts";
import { ReadingStyle } from "./reading_style.ts";

/** The message at which to open, and the search that found it. */
interface StartAt {
  readonly index: number;
  readonly query: string;
}

const WIDTH = { step: 10, least: 30 };

/** What `read` prints, from its end or from a given message, and growing as the session does. */
export class ReaderScreen extends Pager {
  readonly #following = new AbortController();
  #entry: Entry;
  #facts = "";
  /** The passages of the message at which it opens. */
  #startPassages: number[] = [];
  #passages: readonly Passage[] = [];
  #read?: { readonly session: Session; readonly moments: readonly Moment[] };

  constructor(app: App, entry: Entry, readonly reading: ReadingStyle, readonly startAt?: StartAt) {
    super(app, "reader", linePieces([]), [
      ...editingBindings(app, () => entry),
      ...sessionBindings(app, () => resumableOfEntry(entry)),
      { keys: ["s", "tab"], help: "Open or close the tool steps", hint: "steps", run: () => this.#toggleSteps() },
      { keys: ["+", "=", "]"], help: "Wider lines", hint: "wider", run: () => this.#widen(WIDTH.step) },
      { keys: ["-", "["], help: "Narrower lines", hint: "narrower", run: () => this.#widen(-WIDTH.step) },
    ]);
    this.#entry = entry;
  }

  /** Reads the session, and goes on reading it as it changes. */
  async start(): Promise<void> {
    const file = fileOf(this.#entry), versions = followSession(file, this.#following.signal);
    const reader = new ConversationReader({ settings: await currentSettings() });
    const show = async (session: Session): Promise<void> =>
      this.#show(session, await reader.read(session), await entryOf(file));
    await show((await versions.next()).value);
    if (this.startAt && this.#startPassages.length) this.#showStart(this.startAt.query);
    else this.scroll.move(Infinity);
    (async (): Promise<void> => {
      for await (const session of versions) await show(session).then(() => this.app.draw());
    })().catch((error) => {
      this.app.complain(error);
      this.app.draw();
    });
  }

  dispose(): void {
    this.#following.abort();
  }

  protected override header(columns: number): string[] {
    const facts = wrapStyled(this.#facts, columns - 2).map((line) => ` ${dim(line)}`);
    return [titleLine(resumableOfEntry(this.#entry), this.#entry.title, columns), ...facts];
  }

  protected override remark(): string {
    return this.scroll.isPinned ? "following" : super.remark();
  }

  protected override widest(): number {
    return this.reading.width;
  }

  #showStart(query: string): void {
    const words = keywordsOf(query).sort((a, b) => b.length - a.length);
    const patterns = [query, ...words].flatMap((text) => patternOf(text) ?? []);
    this.search.setText(query, patternOf(...words));
    const holding = patterns.flatMap((pattern) =>
      this.#startPassages.filter((at) => this.scroll.text(at).search(pattern) >= 0)
    );
    // Lines are counted at the screen's width, which drawing sets.
    this.draw(this.app.terminal.size);
    this.scroll.show(holding[0] ?? this.#startPassages[0], patterns);
  }

  #show(session: Session, moments: readonly Moment[], entry: Entry): void {
    const target = this.startAt && session.messages[this.startAt.index];
    const { passages, first } = target
      ? passagesAround(moments, session, target, this.reading)
      : { passages: passagesOf(moments, session, this.reading), first: -1 };
    this.#read = { session, moments };
    this.#passages = passages;
    this.#startPassages = [...passages.keys()].filter((at) =>
      at === first || (at > first && passages[at].message === target)
    );
    this.#entry = entry;
    this.#facts = headerFacts(session, entry, passages).filter((fact) => fact !== session.agent.label).join(" · ");
    this.scroll.replace({
      count: passages.length,
      lines: (at, width) => {
        if (at !== first) return passageLines(passages[at], passages[at - 1], width);
        return ["", yellow(`▸ @${target!.index}`), ...passageLines(passages[at], undefined, width).slice(1)];
      },
      text: (at) => passageText(passages[at]),
    });
  }

  /** The view stays with the passage that was at its top, or with the steps that it belongs to. */
  #toggleSteps(): void {
    const { scroll, reading } = this, top = this.#passages[scroll.position()], { session, moments } = this.#read!;
    reading.opensSteps = !reading.opensSteps;
    this.#show(session, moments, this.#entry);
    if (scroll.isPinned || !top) return;
    const order = new Map(moments.map(({ message }, at) => [message, at]));
    const rankOf = ({ message }: Passage): number => order.get(message) ?? Infinity;
    scroll.show(Math.max(0, this.#passages.findLastIndex((passage) => rankOf(passage) <= rankOf(top))), []);
  }

  #widen(by: number): void {
    const { reading, app } = this, most = app.terminal.size.columns - 2;
    reading.width = Math.max(WIDTH.least, Math.min(most, Math.min(most, reading.width) + by));
    app.say(`Reading width: ${reading.width}`);
  }
}

/** Runs the browser's reader on one session, at the message with this index, and ends the program. */
export async function readAt(file: SessionFile, index: number, opensSteps: boolean): Promise<void> {
  const app = new App(), reading = new ReadingStyle((await currentSettings()).readingWidth);
  reading.opensSteps = opensSteps;
  const reader = new ReaderScreen(app, await entryOf(file), reading, { index, query: "" });
  await reader.start();
  await app.run(reader);
  // The reader may still be waiting for its next look at the file.
  Deno.exit();
}
