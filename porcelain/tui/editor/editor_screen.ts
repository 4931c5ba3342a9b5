import { PareError } from "../../../plumbing/errors.ts";
import { BLOCK_KINDS } from "../../../plumbing/model/block.ts";
import { folderOf } from "../../../plumbing/model/listing.ts";
import type { Place, Session } from "../../../plumbing/model/session.ts";
import type { EditFlags } from "../../edit/flags.ts";
import { legend } from "../../output/bars.ts";
import { counted } from "../../output/numbers.ts";
import { cyan, dim } from "../../output/style.ts";
import type { App } from "../frame/app.ts";
import { Finder } from "../frame/finder.ts";
import { type Detail, panes, titleLine } from "../frame/layout.ts";
import { Pager } from "../frame/pager.ts";
import { type Binding, motions, type Screen } from "../frame/screen.ts";
import type { SearchBox } from "../frame/search_box.ts";
import type { Size } from "../frame/terminal.ts";
import { sessionBindings } from "../session_bindings.ts";
import { Gauge, sizeLine } from "./gauge.ts";
import { type MarkChange, type MarkOp, removing } from "./mark.ts";
import { clearing, marking, Notes, toggling } from "./marking.ts";
import { Marks } from "./marks.ts";
import { Outline } from "./outline.ts";
import type { Proposal } from "./proposal.ts";
import { rowDetail, rowPieces, titleOf } from "./row_detail.ts";
import { REMOVED, rowLine } from "./row_line.ts";
import { isLive, type Row } from "./rows.ts";
import { SOURCE_LOOKS, standingOf } from "./standing.ts";

/** What is being edited, and how it is to be saved. */
export interface Editing {
  readonly session: Session;
  readonly title: string;
  readonly proposal: Proposal;
  readonly flags: EditFlags;
  /** Called once the outcome has been handed to the app's epilogues. */
  readonly onSave?: () => void;
}

/** The turns of a session, to be opened and marked. */
export class EditorScreen implements Screen {
  readonly name = "editor";
  readonly bindings: readonly Binding[];
  readonly legend: readonly string[] = [
    ...Object.values(SOURCE_LOOKS).map(({ glyph, style, meaning }) => `${style(glyph)} ${meaning}`),
    "~ an estimate, until it is measured",
    `${dim(REMOVED)} marked to go`,
    ...BLOCK_KINDS.map((kind) => legend([kind])),
  ];
  readonly #outline: Outline;
  readonly #marks: Marks;
  readonly #notes: Notes;
  readonly #finder: Finder;
  readonly #gauge: Gauge;
  readonly #heaviest: number;
  /** The row at which `v` was pressed. */
  #rangeStart: Row | undefined;

  constructor(readonly app: App, readonly editing: Editing) {
    const { session, proposal } = editing, outline = this.#outline = new Outline(session);
    if (!outline.tops.length) throw new PareError("empty-session", `${session.path} holds no conversation to edit`);
    this.#heaviest = outline.tops.reduce((most, { tokens }) => Math.max(most, tokens), 0);
    this.#marks = new Marks(session, proposal.marks, (changes) => this.#gauge.update(changes));
    this.#gauge = new Gauge(session, this.#marks, proposal.rest, () => app.draw());
    this.#notes = new Notes(this.#marks);
    this.#finder = new Finder(app, outline);
    this.bindings = [
      ...this.#markingKeys(),
      ...this.#viewingKeys(),
      ...this.#finder.bindings,
      ...this.#sessionKeys(),
      { keys: ["q"], help: "Leave, writing nothing", hint: app.depth ? "back" : "quit", run: () => app.pop() },
      { keys: ["escape"], help: "End a range or search", run: () => this.#escape() },
      ...motions(outline.cursor),
    ];
    this.#start();
  }

  get search(): SearchBox {
    return this.#notes.box.isOpen ? this.#notes.box : this.#finder.box;
  }

  draw({ columns, rows }: Size): string[] {
    const { session, title } = this.editing, outline = this.#outline, [from, to] = this.#range();
    const range = this.#rangeStart ? cyan(`range of ${counted(to - from + 1, "row")}`) : "";
    const list = ({ columns: width, rows: height }: Size): string[] => {
      const { pattern } = this.#finder.box, total = this.#gauge.before.tokens;
      const look = { marks: this.#marks, width, total, heaviest: this.#heaviest, pattern };
      return outline.cursor.window(height).map((at) =>
        rowLine(look, outline.rows[at], {
          isCurrent: at === outline.cursor.at,
          isSelected: at >= from && at <= to,
          isOpen: outline.isOpen(outline.rows[at]),
        })
      );
    };
    const extras = { match: this.#match(), note: this.#notes.textOn(outline.current) };
    const detail = (size: Size): Detail => rowDetail(this.#marks, outline.current, size, extras);
    return [
      titleLine(session, title, columns),
      sizeLine(this.#gauge, range || (outline.byWeight ? cyan("heaviest first") : ""), columns),
      ...panes({ columns, rows: rows - 2 }, list, detail),
    ];
  }

  dispose(): void {
    this.#gauge.dispose();
  }

  #markingKeys(): Binding[] {
    const marks = this.#marks, { app } = this;
    const toggle = (op: MarkOp) => (): void => this.#change((rows) => toggling(marks, rows, op));
    const clear = (): void => this.#change((rows) => clearing(marks, rows));
    return [
      { keys: ["space", "x"], help: "Drop, or unmark", hint: "mark", run: toggle("drop") },
      { keys: ["d"], help: "Drop and move on", run: () => this.#dropAndMove() },
      { keys: ["f"], help: "Fold steps into a log", hint: "fold", run: toggle("fold") },
      { keys: ["z"], help: "Stub results and images", hint: "stub", run: toggle("stub") },
      { keys: ["a"], help: "Add a note to what is dropped", run: () => this.#notes.edit(this.#outline.current) },
      { keys: ["s", "enter"], help: "Review, then save", hint: "save", run: () => this.#review() },
      { keys: ["v"], help: "Start or end a range", run: () => this.#toggleRange() },
      { keys: ["backspace", "delete"], help: "Unmark all inside", run: clear },
      { keys: ["X"], help: "Unmark everything", run: () => this.#change(() => marks.all().map(removing)) },
      { keys: ["u"], help: "Undo", run: () => marks.undo() || app.say("Nothing to undo.") },
      { keys: ["U", "ctrl+r"], help: "Redo", run: () => marks.redo() || app.say("Nothing to redo.") },
    ];
  }

  #viewingKeys(): Binding[] {
    const outline = this.#outline;
    const rearrange = (how: () => void) => (): void => {
      this.#rangeStart = undefined;
      how();
    };
    const toggle = (): void => outline.setOpen(outline.current, !outline.isOpen(outline.current));
    return [
      { keys: ["right", "l"], help: "Open, or go inside", hint: "open", run: () => this.#enter() },
      { keys: ["left", "h"], help: "Close, or go out", run: rearrange(() => this.#leave()) },
      { keys: ["tab"], help: "Open or close", run: rearrange(toggle) },
      { keys: ["shift+tab", "O"], help: "Open or close all", run: rearrange(() => outline.toggleAll()) },
      { keys: ["o"], help: "Show the full text", hint: "text", run: () => this.#showText() },
      { keys: ["w"], help: "Sort by weight, or not", hint: "sort", run: rearrange(() => outline.toggleOrder()) },
      { keys: ["]"], help: "Next mark", run: () => this.#toMark(1) },
      { keys: ["["], help: "Previous mark", run: () => this.#toMark(-1) },
    ];
  }

  #sessionKeys(): Binding[] {
    const { app, editing: { session } } = this;
    const [resume, copy] = sessionBindings(app, () => ({ ...session, cwd: folderOf(session) }));
    const run = (): unknown =>
      this.#marks.isChanged
        ? app.say("Your marks are not saved. Press s to save them, and resume the fork.")
        : resume.run();
    return [{ ...resume, hint: undefined, run }, { ...copy, hint: undefined }];
  }

  /** Starts at the first suggestion, or else where the context starts. */
  #start(): void {
    const outline = this.#outline, { reveal, remark } = this.editing.proposal;
    if (remark) this.app.say(remark);
    if (reveal) outline.expose((row) => standingOf(this.#marks, row) !== undefined);
    const { rows } = outline;
    outline.goTo(rows.find(({ parent }) => parent) ?? rows.find((row) => row.turn && isLive(row)) ?? rows[0]);
  }

  /** The first and last position that a marking key acts on. */
  #range(): [number, number] {
    const { rows, cursor: { at } } = this.#outline, start = this.#rangeStart ? rows.indexOf(this.#rangeStart) : -1;
    return start < 0 ? [at, at] : [Math.min(start, at), Math.max(start, at)];
  }

  #toggleRange(): void {
    this.#rangeStart = this.#rangeStart ? undefined : this.#outline.current;
  }

  #change(changesFor: (rows: Row[]) => MarkChange[]): void {
    const [from, to] = this.#range(), outline = this.#outline, rows = outline.rows.slice(from, to + 1);
    // A range that runs into an open turn means the rows of it that it covers, and not all of the turn.
    const next = outline.rows[to + 1], isCut = (row: Row): boolean => to > from && isBelow(next, row);
    const chosen = new Set(rows.filter((row) => !isCut(row) || row === rows.at(-1)));
    this.#marks.change(changesFor([...chosen].filter(({ parent }) => !chosen.has(parent!))));
    this.#rangeStart = undefined;
  }

  #dropAndMove(): void {
    const outline = this.#outline, [, to] = this.#range();
    this.#change((rows) => marking(this.#marks, rows, "drop"));
    let next = to + 1;
    while (isBelow(outline.rows[next], outline.rows[to])) next++;
    outline.cursor.moveTo(next < outline.rows.length ? next : to);
  }

  #enter(): void {
    const outline = this.#outline, row = outline.current;
    if (row.kind === "block") this.#showText();
    else if (outline.isOpen(row)) outline.cursor.move(1);
    else outline.setOpen(row, true);
  }

  #leave(): void {
    const outline = this.#outline, row = outline.current;
    if (outline.showsInside(row)) outline.setOpen(row, false);
    else if (row.parent) outline.goTo(row.parent);
  }

  #toMark(direction: number): void {
    const outline = this.#outline, count = outline.rows.length;
    for (let step = 1; step <= count; step++) {
      const at = (outline.cursor.at + direction * step + count) % count, row = outline.rows[at];
      const standing = standingOf(this.#marks, row);
      const isShownInside = standing?.op === "part" && outline.showsInside(row);
      if (standing && standing.source !== "pulled" && !isShownInside) return outline.cursor.moveTo(at);
    }
    this.app.say("Nothing is marked.");
  }

  /** The block under the cursor that the search found. */
  #match(): [Place, RegExp] | undefined {
    const { pattern } = this.#finder.box, place = this.#outline.foundPlace;
    return pattern && place && [place, pattern];
  }

  #showText(): void {
    const { session } = this.editing, row = this.#outline.current;
    const pager = new Pager(this.app, titleOf(session, row), rowPieces(session, row));
    this.app.push(pager);
    // A first drawing tells the pager its width.
    this.app.draw();
    pager.showMatch(this.#finder.box.text);
  }

  #escape(): void {
    if (this.#rangeStart) this.#rangeStart = undefined;
    else if (this.#finder.box.text) this.#finder.box.clear();
    else if (this.#marks.isChanged || this.app.depth === 1) {
      this.app.say("Press s to save, or q to leave without saving.");
    } else this.app.pop();
  }

  async #review(): Promise<void> {
    const { app, editing } = this, marks = this.#marks.all();
    if (!marks.length && !editing.proposal.rest.length) return app.say("Nothing is marked. Space marks a row.");
    const { reviewScreen } = await import("./review_screen.ts");
    app.push(await app.during("Checking the fork", () => reviewScreen(app, editing, marks, this.#notes.selection())));
  }
}

function isBelow(row: Row | undefined, outer: Row): boolean {
  return row?.parent !== undefined && (row.parent === outer || isBelow(row.parent, outer));
}
