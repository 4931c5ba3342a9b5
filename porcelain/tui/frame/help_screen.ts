import { widthOf } from "../../output/columns.ts";
import { bold, cyan } from "../../output/style.ts";
import type { App } from "./app.ts";
import { fit } from "./layout.ts";
import { Pager } from "./pager.ts";
import { type Binding, keyName, type Screen } from "./screen.ts";

const GAP = 3;

/** The keys of `screen`, in as many columns as fit. */
export function helpScreen(app: App, screen: Screen, everywhere: readonly Binding[]): Screen {
  const taken = new Set<string>();
  const entries = [...screen.bindings, ...everywhere].flatMap(({ keys, help }) => {
    const names = keys.filter((key) => !taken.has(key) && taken.add(key)).map(keyName).join(" ");
    return names ? [{ names, help }] : [];
  });
  const keyWidth = Math.max(...entries.map(({ names }) => widthOf(names)));
  const sections = [entries.map(({ names, help }) => `${cyan(fit(names, keyWidth))} ${help}`), screen.legend ?? []];
  const lines = (_: number, width: number): string[] =>
    sections.filter(({ length }) => length).flatMap((cells, at) => [...at ? [""] : [], ...inColumns(cells, width)]);
  const close = { keys: ["q", "?"], help: "Back", hint: "back", run: () => app.pop() };
  return new Pager(app, bold(`Keys: ${screen.name}`), { count: 1, lines, text: () => sections.join("\n") }, [close]);
}

function inColumns(cells: readonly string[], width: number): string[] {
  const cellWidth = Math.max(...cells.map(widthOf)), columns = 2 * cellWidth + GAP <= width + 1 ? 2 : 1;
  const height = Math.ceil(cells.length / columns);
  return cells.slice(0, height).map((cell, row) => fit(cell, cellWidth + GAP - 1) + (cells[height + row] ?? ""));
}
