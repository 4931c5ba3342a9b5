import { widthOf } from "../../output/columns.ts";
import { bold, cyan, dim } from "../../output/style.ts";
import type { App } from "./app.ts";
import { Finder } from "./finder.ts";
import { fit, highlight, rule } from "./layout.ts";
import { type Binding, keyName, motions, type Screen } from "./screen.ts";
import { type Piece, Scroll } from "./scroll.ts";
import type { SearchBox } from "./search_box.ts";
import type { Size } from "./terminal.ts";

/** A screen of text that scrolls and can be searched. */
export class Pager implements Screen {
  readonly bindings: Binding[];
  readonly search: SearchBox;
  protected readonly scroll: Scroll;
  /** Whether the text can grow. */
  protected follows = false;

  /** `own` comes before the usual keys, and so can take one over. */
  constructor(readonly app: App, readonly name: string, pieces: readonly Piece[], own: readonly Binding[] = []) {
    this.scroll = new Scroll(pieces, () => this.search.pattern);
    const finder = new Finder(app, this.scroll);
    this.search = finder.box;
    this.bindings = [
      ...own,
      ...finder.bindings,
      { keys: ["q", "h", "left"], help: "Back", hint: "back", run: () => app.pop() },
      {
        keys: ["escape"],
        help: "End a search, or go back",
        run: () => this.search.text ? this.search.clear() : app.pop(),
      },
      { keys: ["space"], help: "A page down", run: () => this.scroll.move(this.scroll.page) },
      ...motions(this.scroll),
    ];
  }

  /** Opens at the first match of a search that another screen made. */
  showMatch(text: string): void {
    this.search.setText(text);
    const { pattern } = this.search;
    for (let piece = 0; pattern && piece < this.scroll.count(); piece++) {
      if (this.scroll.text(piece).search(pattern) >= 0) return this.scroll.show(piece);
    }
  }

  /** The text, centred and at most `widest` columns wide, under a line with the title and the position. */
  draw({ columns, rows }: Size, title = this.name, widest = Infinity): string[] {
    const width = Math.min(widest, columns - 2), margin = " ".repeat(Math.max(1, (columns - width) >> 1));
    const lines = this.scroll.draw({ columns: width, rows: Math.max(1, rows - 1) });
    const position = this.follows && this.scroll.isPinned ? "following" : this.scroll.progress;
    return [rule(columns, title, dim(position)), ...lines.map((line) => margin + highlight(line, this.search.pattern))];
  }
}

const GAP = 3;

/** The keys of `screen`, in as many columns as fit. */
export function helpScreen(app: App, screen: Screen, commonKeys: readonly Binding[]): Screen {
  const taken = new Set<string>();
  const entries = [...screen.bindings, ...commonKeys].flatMap(({ keys, help }) => {
    const names = keys.filter((key) => !taken.has(key)).map(keyName).join(" ");
    for (const key of keys) taken.add(key);
    return names ? [{ names, help }] : [];
  });
  const keyWidth = Math.max(...entries.map(({ names }) => widthOf(names)));
  const sections = [entries.map(({ names, help }) => `${cyan(fit(names, keyWidth))} ${help}`), screen.legend ?? []];
  const lines = (width: number): string[] =>
    sections.filter(({ length }) => length).flatMap((cells, at) => [...at ? [""] : [], ...inColumns(cells, width)]);
  const close = { keys: ["q", "?"], help: "Back", hint: "back", run: () => app.pop() };
  return new Pager(app, bold(`Keys: ${screen.name}`), [{ lines, text: () => sections.join("\n") }], [close]);
}

function inColumns(cells: readonly string[], width: number): string[] {
  const cellWidth = Math.max(...cells.map(widthOf)), columns = 2 * cellWidth + GAP <= width + 1 ? 2 : 1;
  const height = Math.ceil(cells.length / columns);
  return cells.slice(0, height).map((cell, row) => fit(cell, cellWidth + GAP - 1) + (cells[height + row] ?? ""));
}
