import { PareError } from "../../../plumbing/errors.ts";
import { oneForEachLineage } from "../../../plumbing/find/lineages.ts";
import { isSameEntry } from "../../../plumbing/find/listing/entry.ts";
import type { Entry } from "../../../plumbing/find/ls_sessions.ts";
import { keywordsOf } from "../../../plumbing/find/search/query.ts";
import { grouped } from "../../../plumbing/model/text.ts";
import { findOptions } from "../../cli/choose_session.ts";
import { resumableOfEntry } from "../../cli/resume_session.ts";
import { fromHome, type ShownEntry } from "../../listing/details_line.ts";
import { bestMatches } from "../../listing/matches.ts";
import { wrapStyled } from "../../output/columns.ts";
import { counted } from "../../output/numbers.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, dim, yellow } from "../../output/style.ts";
import { App } from "../frame/app.ts";
import { Cursor } from "../frame/cursor.ts";
import { type Detail, panes, patternOf, spread } from "../frame/layout.ts";
import { type Binding, motions, type Screen } from "../frame/screen.ts";
import { SearchBox } from "../frame/search_box.ts";
import { requireTerminal, type Size } from "../frame/terminal.ts";
import { editingBindings, sessionBindings } from "../session_bindings.ts";
import { Catalog, SessionSearch } from "./catalog.ts";
import { entryDetail, Previews } from "./entry_detail.ts";
import { dayRows, entryRows, listLine, type ListRow } from "./list_rows.ts";

const POLL_MS = 1000;
const DETAIL_SHARE = 0.3;

/** The list of sessions. */
class BrowserScreen implements Screen {
  readonly name = "sessions";
  readonly bindings: readonly Binding[];
  readonly search: SearchBox = new SearchBox({
    change: () => this.#arrange(null),
    // The keys that follow act on the whole result.
    accept: () => this.#found?.isDone === false && this.app.during("Searching", () => this.#found?.finished),
    cancel: () => this.#arrange(),
  });
  readonly #previews = new Previews(() => this.app.draw());
  #timer: ReturnType<typeof setTimeout>;
  #showsAll: boolean;
  #showsSuperseded = false;
  #found: SessionSearch | undefined;
  #entries: readonly ShownEntry[] = [];
  #rows: readonly ListRow[] = [];
  readonly #cursor = new Cursor(() => this.#rows.length, (at) => this.#rows[at].kind === "title");

  constructor(readonly app: App, readonly catalog: Catalog) {
    const selected = (): Entry => this.#selected();
    this.#showsAll = !catalog.here.length;
    if (this.#showsAll && catalog.entries.length) {
      app.say("This project has no sessions yet, so all projects are shown.");
    }
    this.bindings = [
      {
        keys: ["enter", "l", "right"],
        help: "Read it, at the best match of a search",
        hint: "read",
        run: () => this.#read(),
      },
      ...editingBindings(app, selected),
      { keys: ["/"], help: "Search all sessions", hint: "search", run: () => this.search.open(this.search.text) },
      { keys: ["a", "tab"], help: "All projects, or this one", hint: "all", run: () => this.#toggleScope() },
      ...sessionBindings(app, () => resumableOfEntry(selected())),
      { keys: ["o"], help: "Go to a fork's origin", run: () => this.#toOrigin() },
      { keys: ["s"], help: "Show superseded sessions, or hide them", run: () => this.#toggleSuperseded() },
      { keys: ["x", "delete"], help: "Remove it, after a snapshot", run: () => this.#remove() },
      { keys: ["R", "ctrl+r", "f5"], help: "Read the list again", run: () => this.#reread() },
      { keys: ["escape"], help: "End the search", run: () => this.#endSearch() },
      { keys: ["q"], help: "Quit", hint: "quit", run: () => app.quit() },
      ...motions(this.#cursor),
    ];
    this.#arrange(null);
    this.#timer = setTimeout(() => this.#poll());
  }

  draw({ columns, rows }: Size): string[] {
    const { catalog, search: { text } } = this, pattern = patternOf(...keywordsOf(text));
    const list = ({ columns: width, rows: height }: Size): string[] => {
      if (!this.#rows.length) return ["", ...wrapStyled(this.#emptyText(), width - 4).map((line) => dim(`  ${line}`))];
      const project = this.#showsOtherProjects() ? undefined : catalog.project;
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
    this.#found?.stop();
    this.#previews.dispose();
  }

  #header(columns: number): string {
    const { catalog: { project, isComplete, failures }, search: { text } } = this, others = project.folders.length - 1;
    const here = plainLine(fromHome(project.root)) + (others ? dim(` and ${counted(others, "worktree")}`) : "");
    const scope = text ? `all projects, matching "${text}"` : this.#showsAll ? "all projects" : here;
    const count = isComplete || text ? counted(this.#entries.length, "session") : "";
    const unread = failures.length ? yellow(`${grouped(failures.length)} unreadable  `) : "";
    const progress = this.#found?.isDone === false ? "searching…" : count;
    return spread(` ${bold("pare")}  ${scope}`, `${unread}${dim(progress)} `, columns);
  }

  #emptyText(): string {
    if (this.#found) return this.#found.isDone ? "No session matches." : "";
    return this.catalog.entries.length
      ? "This project has no sessions. Press a for all projects."
      : "No sessions were found. `pare read FILE` opens one from anywhere.";
  }

  /** Whether sessions of other projects are listed. */
  #showsOtherProjects(): boolean {
    return this.#showsAll || this.search.text !== "";
  }

  #current(): ShownEntry | undefined {
    return this.#rows[this.#cursor.at]?.entry;
  }

  #selected(): ShownEntry {
    const entry = this.#current();
    if (entry) return entry;
    throw new PareError("usage", "No session is selected");
  }

  /** Works out the rows again, with the cursor on `target` if that is among them, and else at the top. */
  #arrange(target: Entry | null = this.#current() ?? null): void {
    const { catalog, search: { text } } = this;
    if (text !== (this.#found?.query ?? "")) this.#startSearch(text);
    const isShown = ({ superseded_by }: Entry): boolean => this.#showsSuperseded || superseded_by === null;
    const found = this.#found && (this.#showsSuperseded ? this.#found.entries : oneForEachLineage(this.#found.entries));
    this.#entries = found ?? (this.#showsAll ? catalog.entries : catalog.here).filter(isShown);
    this.#rows = text ? entryRows(this.#entries) : dayRows(this.#entries);
    const isTarget = ({ entry }: ListRow): boolean =>
      target !== null && entry !== undefined && isSameEntry(entry, target);
    this.#cursor.moveTo(this.#rows.findIndex(isTarget));
  }

  #startSearch(text: string): void {
    this.#found?.stop();
    const found = this.#found = text ? new SessionSearch(this.catalog, text) : undefined;
    found?.finished.then(() => {
      // A cursor that was moved stays on its session.
      if (found === this.#found) this.#arrange(this.#cursor.at ? this.#current() : null);
    }, (error) => this.app.complain(error)).then(() => this.app.draw());
  }

  async #poll(force = false): Promise<void> {
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    if (!this.app.isShowing(this) || !(force || this.catalog.isStale)) return;
    await this.catalog.refresh();
    this.#arrange();
    this.app.draw();
  }

  async #reread(): Promise<void> {
    await this.#refresh();
    this.app.say(this.catalog.failures[0] ?? "The list is up to date.");
  }

  async #refresh(target?: Entry | null): Promise<void> {
    await this.catalog.refresh();
    this.#startSearch(this.search.text);
    this.#arrange(target);
  }

  #toggleScope(): void {
    this.#showsAll = !this.#showsOtherProjects();
    this.#endSearch();
  }

  #toggleSuperseded(): void {
    this.#showsSuperseded = !this.#showsSuperseded;
    this.#arrange();
    this.app.say(`Superseded sessions are ${this.#showsSuperseded ? "shown" : "hidden"}.`);
  }

  async #remove(): Promise<void> {
    const entry = this.#selected(), { askToRemove } = await import("./removal_screen.ts");
    // The cursor stays where it was, on the next session.
    const at = this.#entries.indexOf(entry), next = this.#entries[at + 1] ?? this.#entries[at - 1] ?? null;
    await askToRemove(this.app, this, entry, () => this.#refresh(next));
  }

  #endSearch(): void {
    this.search.clear();
    this.#arrange();
  }

  #toOrigin(): void {
    const entry = this.#selected(), origin = this.catalog.originOf(entry);
    if (!origin) return this.app.say(entry.is_fork ? "Its origin is gone." : "This session is not a fork.");
    this.search.clear();
    this.#showsAll ||= !this.catalog.here.includes(origin);
    this.#showsSuperseded ||= origin.superseded_by !== null;
    this.#arrange(origin);
  }

  async #read(): Promise<void> {
    const { app } = this, entry = this.#selected(), [match] = bestMatches(entry.matches ?? [], 1);
    const startAt = match && { index: match.index, query: this.search.text.trim() };
    await app.during("Reading", async () => {
      const reader = new (await import("./reader_screen.ts")).ReaderScreen(app, entry, startAt);
      await reader.start();
      app.push(reader);
    });
  }
}

/** Runs the terminal UI from its list of sessions. */
export async function browse(): Promise<void> {
  requireTerminal("the session browser", "Use `pare list`, or see `pare --help`.");
  const catalog = new Catalog(await findOptions({})), app = new App();
  await catalog.start();
  await app.run(new BrowserScreen(app, catalog));
}
