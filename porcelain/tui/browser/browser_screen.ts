import { PareError } from "../../../plumbing/errors.ts";
import type { Entry } from "../../../plumbing/find/ls_sessions.ts";
import { grouped } from "../../../plumbing/model/text.ts";
import { fromHome } from "../../listing/details_line.ts";
import { wrapStyled } from "../../output/columns.ts";
import { counted } from "../../output/numbers.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, dim, yellow } from "../../output/style.ts";
import type { App } from "../frame/app.ts";
import { Cursor } from "../frame/cursor.ts";
import { patternOf, spread } from "../frame/layout.ts";
import { type Detail, panes } from "../frame/panes.ts";
import { type Binding, motions, type Screen } from "../frame/screen.ts";
import { SearchBox } from "../frame/search_box.ts";
import type { Size } from "../frame/terminal.ts";
import { resumableOfEntry, sessionBindings } from "../session_bindings.ts";
import type { Catalog } from "./catalog.ts";
import { editingBindings } from "./editing_bindings.ts";
import { entryDetail } from "./entry_detail.ts";
import { dayRows, entryRows, listLine, type ListRow } from "./list_rows.ts";
import { Previews } from "./previews.ts";
import type { Reading } from "./reader_screen.ts";

const POLL_MS = 1000;
const DETAIL_SHARE = 0.3;
const ID_PART = /^[\da-f][\da-f-]{3,}$/;

/** The list of sessions. */
export class BrowserScreen implements Screen {
  readonly name = "sessions";
  readonly bindings: readonly Binding[];
  readonly search: SearchBox = new SearchBox({ change: () => this.#arrange(null), cancel: () => this.#arrange() });
  readonly #previews = new Previews(() => this.app.draw());
  #timer: ReturnType<typeof setTimeout>;
  #showsAll: boolean;
  #entries: readonly Entry[] = [];
  #rows: readonly ListRow[] = [];
  readonly #cursor = new Cursor(() => this.#rows.length, (at) => this.#rows[at].kind === "title");

  constructor(readonly app: App, readonly catalog: Catalog, readonly reading: Reading) {
    const selected = (): Entry => this.#selected();
    this.#showsAll = !catalog.here.length;
    if (this.#showsAll && catalog.entries.length) {
      app.say("This project has no sessions yet, so all projects are shown.");
    }
    this.bindings = [
      { keys: ["enter", "l", "right"], help: "Read it", hint: "read", run: () => this.#read() },
      ...editingBindings(app, selected),
      { keys: ["/"], help: "Search all sessions", hint: "search", run: () => this.search.open(this.search.text) },
      { keys: ["a", "tab"], help: "All projects, or this one", hint: "all", run: () => this.#toggleScope() },
      ...sessionBindings(app, () => resumableOfEntry(selected())),
      { keys: ["o"], help: "Go to a fork's origin", run: () => this.#toOrigin() },
      { keys: ["R", "ctrl+r", "f5"], help: "Read the list again", run: () => this.#reread() },
      { keys: ["escape"], help: "End the search", run: () => this.#endSearch() },
      { keys: ["q"], help: "Quit", hint: "quit", run: () => app.quit() },
      ...motions(this.#cursor),
    ];
    this.#arrange(null);
    this.#timer = setTimeout(() => this.#poll());
  }

  draw({ columns, rows }: Size): string[] {
    const { catalog, search: { text } } = this, pattern = patternOf(...text.split(" "));
    const list = ({ columns: width, rows: height }: Size): string[] => {
      if (!this.#rows.length) return ["", ...wrapStyled(this.#emptiness(), width - 4).map((line) => dim(`  ${line}`))];
      const project = this.#isWide() ? undefined : catalog.project;
      const look = { width, pattern, project, dated: text !== "", current: this.#current() };
      return this.#cursor.window(height).map((at) => listLine(this.#rows[at], look));
    };
    const detail = (size: Size): Detail => {
      const entry = this.#current();
      if (!entry) return { title: "", lines: [] };
      return entryDetail({ entry, origin: catalog.originOf(entry), words: this.#previews.of(entry), pattern }, size);
    };
    return [this.#header(columns), ...panes({ columns, rows: rows - 1 }, list, detail, DETAIL_SHARE)];
  }

  reveal(): void {
    // There may be a new fork.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#poll(true));
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#previews.dispose();
  }

  #header(columns: number): string {
    const { catalog: { project, isComplete, failures }, search: { text } } = this, others = project.folders.length - 1;
    const here = plainLine(fromHome(project.root)) + (others ? dim(` and ${counted(others, "worktree")}`) : "");
    const scope = text ? `all projects, matching "${text}"` : this.#showsAll ? "all projects" : here;
    const count = this.#entries.length;
    const unread = failures.length ? yellow(`${grouped(failures.length)} unreadable  `) : "";
    return spread(
      ` ${bold("pare")}  ${scope}`,
      `${unread}${dim(isComplete ? counted(count, "session") : "")} `,
      columns,
    );
  }

  #emptiness(): string {
    if (this.search.text) return "No session matches. `pare search --content` looks through whole transcripts.";
    return this.catalog.entries.length
      ? "This project has no sessions. Press a for all projects."
      : "No sessions were found. `pare pick FILE` opens one from anywhere.";
  }

  /** Whether sessions of other projects are listed. */
  #isWide(): boolean {
    return this.#showsAll || this.search.text !== "";
  }

  #current(): Entry | undefined {
    return this.#rows[this.#cursor.at]?.entry;
  }

  #selected(): Entry {
    const entry = this.#current();
    if (entry) return entry;
    throw new PareError("usage", "No session is selected");
  }

  /** Works out the rows again, with the cursor on `target` if that is among them, and else at the top. */
  async #arrange(target: Entry | null = this.#current() ?? null): Promise<void> {
    const { catalog, search: { text } } = this;
    this.#entries = text ? await matching(catalog.entries, text) : this.#showsAll ? catalog.entries : catalog.here;
    this.#rows = text ? entryRows(this.#entries) : dayRows(this.#entries);
    const isTarget = ({ entry }: ListRow): boolean =>
      target !== null && entry?.path === target.path && entry.session_id === target.session_id;
    this.#cursor.moveTo(this.#rows.findIndex(isTarget));
  }

  async #poll(force = false): Promise<void> {
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    if (!this.app.isShowing(this) || !(force || this.catalog.isStale)) return;
    await this.catalog.refresh();
    await this.#arrange();
    this.app.draw();
  }

  async #reread(): Promise<void> {
    await this.catalog.refresh();
    await this.#arrange();
    this.app.say(this.catalog.failures[0] ?? "The list is up to date.");
  }

  #toggleScope(): Promise<void> {
    this.#showsAll = !this.#isWide();
    return this.#endSearch();
  }

  #endSearch(): Promise<void> {
    this.search.clear();
    return this.#arrange();
  }

  async #toOrigin(): Promise<void> {
    const entry = this.#selected(), origin = this.catalog.originOf(entry);
    if (!origin) return this.app.say(entry.is_fork ? "Its origin is gone." : "This session is not a fork.");
    this.search.clear();
    this.#showsAll ||= !this.catalog.here.includes(origin);
    await this.#arrange(origin);
  }

  async #read(): Promise<void> {
    const { app } = this, entry = this.#selected();
    await app.during("Reading", async () => {
      const reader = new (await import("./reader_screen.ts")).ReaderScreen(app, entry, this.reading);
      await reader.start();
      app.push(reader);
    });
  }
}

/** The sessions whose id starts with the query, and then what `search` finds. */
function matching(entries: readonly Entry[], query: string): Entry[] {
  const part = query.toLowerCase(), words = part.split(/\s+/);
  const byId = ID_PART.test(part) ? entries.filter(({ session_id }) => session_id.startsWith(part)) : [];
  return [
    ...new Set([
      ...byId,
      ...entries.filter(({ title, last_prompt }) =>
        words.every((word) => `${title} ${last_prompt}`.toLowerCase().includes(word))
      ),
    ]),
  ];
}
