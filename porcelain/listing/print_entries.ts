import { activeAt } from "../../plumbing/find/listing/entry.ts";
import { findProject } from "../../plumbing/find/listing/find_project.ts";
import { agentOf } from "../../plumbing/find/ls_sessions.ts";
import { grouped, shortId } from "../../plumbing/model/text.ts";
import { notify } from "../output/notify.ts";
import { plainLine } from "../output/plain.ts";
import { printLines } from "../output/print.ts";
import { bold, type Clipper, cyan, dim, lineClipper, yellow } from "../output/style.ts";
import { dayLabel, detailsLine, type ShownEntry } from "./details_line.ts";
import { bestMatches, speakerOf } from "./matches.ts";

/** How many sessions a person is shown without `--limit`. */
export const SHOWN = 500;
const SHOWN_MATCHES = 3;

interface EntriesLook {
  /** Under a heading for each day. Otherwise each entry has its date. */
  readonly byDay: boolean;
  readonly here: boolean;
  /** Each entry shows its size. */
  readonly sized?: boolean;
  /** The ids from which short ones must differ. */
  readonly ids: readonly string[];
  readonly limit?: number;
  /** The words of a query, to mark in snippets. */
  readonly marked?: RegExp;
}

/** Prints entries for a person: the agent's mark, a short id and the title, then the details and any snippets. */
export async function printEntries(entries: readonly ShownEntry[], look: EntriesLook): Promise<void> {
  const shown = entries.slice(0, look.limit ?? SHOWN);
  printLines(entryLines(shown, look, await lineClipper()));
  if (shown.length < entries.length) notify(`these are the first ${grouped(SHOWN)}. --limit N shows more.`);
}

function* entryLines(entries: readonly ShownEntry[], look: EntriesLook, clip: Clipper): Generator<string> {
  const { byDay, here, marked } = look;
  const ids = shortIds(entries.map(({ session_id }) => plainLine(session_id)), look.ids);
  const idWidth = [...ids.values()].reduce((widest, { length }) => Math.max(widest, length), 0);
  const margin = byDay ? "  " : "", indent = " ".repeat(margin.length + idWidth + 4);
  const options = { project: here ? findProject() : undefined, dated: !byDay, sized: look.sized };
  let day: string | undefined;
  for (const entry of entries) {
    if (byDay && day !== dayLabel(activeAt(entry))) {
      if (day) yield "";
      day = dayLabel(activeAt(entry));
      yield bold(day);
    }
    const id = ids.get(plainLine(entry.session_id))!.padEnd(idWidth);
    yield `${margin}${cyan(agentOf(entry).mark)} ${yellow(id)}  ${clip(plainLine(entry.title), indent.length)}`;
    yield indent + dim(clip(detailsLine(entry, options), indent.length));
    for (const match of bestMatches(entry.matches ?? [], SHOWN_MATCHES)) {
      const label = `${`@${match.index}  `.padStart(indent.length)}${speakerOf(match.kind, agentOf(entry))}: `;
      const text = clip(plainLine(match.snippet), label.length);
      yield dim(label) + (marked ? text.replace(marked, (word) => bold(yellow(word))) : text);
    }
  }
}

/** For each of `ids`, a start that none of `all` shares. Ids that begin with a time often have eight characters in common. */
export function shortIds(ids: readonly string[], all: readonly string[]): Map<string, string> {
  const alike = Map.groupBy(all, shortId);
  return new Map(ids.map((id) => {
    let { length } = shortId(id);
    for (const other of alike.get(shortId(id)) ?? []) {
      while (other !== id && length < id.length && other.startsWith(id.slice(0, length))) length++;
    }
    return [id, id.slice(0, length)];
  }));
}
