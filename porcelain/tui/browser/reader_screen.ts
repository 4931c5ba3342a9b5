import { type Entry, entryOf, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import { keywordsOf } from "../../../plumbing/find/search/query.ts";
import { parseObject } from "../../../plumbing/jsonl/json.ts";
import type { Session, SessionFile } from "../../../plumbing/model/session.ts";
import { ConversationReader, type Moment } from "../../../plumbing/recall/whole_conversation.ts";
import { join } from "../../../plumbing/storage/paths.ts";
import { makeStateFolder } from "../../../plumbing/storage/state_folder.ts";
import { stateFolder } from "../../../plumbing/storage/user_folders.ts";
import { currentSettings } from "../../cli/current_settings.ts";
import { resumableOfEntry } from "../../cli/resume_session.ts";
import { wrapStyled } from "../../output/columns.ts";
import { dim, yellow } from "../../output/style.ts";
import { followSession } from "../../reading/follow_session.ts";
import { type Passage, passagesAround, passageText } from "../../reading/passages.ts";
import { headerFacts, passageLines } from "../../reading/reader_lines.ts";
import { App } from "../frame/app.ts";
import { patternOf, titleLine } from "../frame/layout.ts";
import { Pager } from "../frame/pager.ts";
import type { Size } from "../frame/terminal.ts";
import { editingBindings, sessionBindings } from "../session_bindings.ts";

/** The message at which to open, and the search that found it. */
interface StartAt {
  readonly index: number;
  readonly query: string;
}

const WIDTH = { step: 10, least: 30 };
/** In the state folder. The width that was chosen there holds until the setting `readingWidth` changes. */
const WIDTH_FILE = "reader.json";

/** How the reader shows every session. */
const reading: { opensSteps: boolean; width?: number } = { opensSteps: false };

/** What `read` prints, from its end or from a given message, and growing as the session does. */
export class ReaderScreen extends Pager {
  protected override follows = true;
  readonly #following = new AbortController();
  #entry: Entry;
  #facts = "";
  /** The passages of the message at which it opens. */
  #startPassages: number[] = [];
  #passages: readonly Passage[] = [];
  #read?: { readonly session: Session; readonly moments: readonly Moment[] };

  constructor(app: App, entry: Entry, readonly startAt?: StartAt) {
    super(app, "reader", [], [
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
    const settings = await currentSettings(), reader = new ConversationReader({ settings });
    reading.width ??= savedWidth(settings.readingWidth);
    const show = async (session: Session): Promise<void> =>
      this.#show(session, [...await reader.walk(session)], await entryOf(file));
    await show((await versions.next()).value);
    if (this.startAt && this.#startPassages.length) this.#showStart(this.startAt.query);
    else this.scroll.move(Infinity);
    const follow = async (): Promise<void> => {
      for await (const session of versions) await show(session).then(() => this.app.draw());
    };
    follow().catch((error) => {
      this.app.complain(error);
      this.app.draw();
    });
  }

  dispose(): void {
    this.#following.abort();
  }

  override draw({ columns, rows }: Size): string[] {
    const facts = wrapStyled(this.#facts, columns - 2).map((line) => ` ${dim(line)}`);
    const header = [titleLine(resumableOfEntry(this.#entry), this.#entry.title, columns), ...facts];
    return [...header, ...super.draw({ columns, rows: rows - header.length }, "", reading.width)];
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
    const { passages, first } = passagesAround(moments, session, target, reading);
    this.#read = { session, moments };
    this.#passages = passages;
    const isStart = (at: number): boolean => at === first || (at > first && passages[at].message === target);
    this.#startPassages = target ? [...passages.keys()].filter(isStart) : [];
    this.#entry = entry;
    this.#facts = headerFacts(session, entry, passages).filter((fact) => fact !== session.agent.label).join(" · ");
    this.scroll.replace(passages.map((passage, at) => ({
      lines: (width) => {
        if (!target || at !== first) return passageLines(passage, passages[at - 1], width);
        return ["", yellow(`▸ @${target.index}`), ...passageLines(passage, undefined, width).slice(1)];
      },
      text: () => passageText(passage),
    })));
  }

  /** The view stays with the passage that was at its top, or with the steps that it belongs to. */
  #toggleSteps(): void {
    const { scroll } = this, top = this.#passages[scroll.position()], { session, moments } = this.#read!;
    reading.opensSteps = !reading.opensSteps;
    this.#show(session, moments, this.#entry);
    if (scroll.isPinned || !top) return;
    const order = new Map(moments.map(({ message }, at) => [message, at]));
    const rankOf = ({ message }: Passage): number => order.get(message) ?? Infinity;
    scroll.show(Math.max(0, this.#passages.findLastIndex((passage) => rankOf(passage) <= rankOf(top))), []);
  }

  async #widen(by: number): Promise<void> {
    const most = this.app.terminal.size.columns - 2, shown = Math.min(most, reading.width!);
    const width = reading.width = Math.max(WIDTH.least, Math.min(most, shown + by));
    this.app.say(`Reading width: ${width}`);
    const setting = (await currentSettings()).readingWidth;
    try {
      Deno.writeTextFileSync(join(makeStateFolder(), WIDTH_FILE), JSON.stringify({ width, setting }));
    } catch { /* it then lasts until the program ends */ }
  }
}

function savedWidth(setting: number): number {
  try {
    const saved = parseObject(Deno.readTextFileSync(join(stateFolder(), WIDTH_FILE)));
    if (saved?.setting === setting && typeof saved.width === "number" && saved.width > 1) return saved.width;
  } catch { /* no width was ever chosen */ }
  return setting;
}

/** Runs the browser's reader on one session, at the message with this index. */
export async function readAt(file: SessionFile, index: number, opensSteps: boolean): Promise<void> {
  reading.opensSteps = opensSteps;
  const app = new App(), reader = new ReaderScreen(app, await entryOf(file), { index, query: "" });
  await reader.start();
  await app.run(reader);
}
