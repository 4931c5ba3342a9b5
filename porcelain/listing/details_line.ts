import { activeAt, type Entry } from "../../plumbing/find/listing/entry.ts";
import { type Project, subfolderIn } from "../../plumbing/find/listing/find_project.ts";
import type { SearchEntry } from "../../plumbing/find/search/search_sessions.ts";
import { shortId } from "../../plumbing/model/text.ts";
import { isInside, normalize } from "../../plumbing/storage/paths.ts";
import { knownHome } from "../../plumbing/storage/user_folders.ts";
import { byteSize } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";

/** An entry of a listing, or of a search. */
export type ShownEntry = Entry & Partial<SearchEntry>;

export interface DetailOptions {
  /** Folders in this project are shown from its top. Others are shown whole. */
  readonly project?: Project;
  /** Show the day too, for a list that is not grouped by day. */
  readonly dated?: boolean;
  /** Start with the session's size. */
  readonly sized?: boolean;
}

/** `subdirectory · branch · time · duration`, and a fork's origin, without what is unknown. Safe for a terminal. */
export function detailsLine(entry: ShownEntry, { project, dated, sized }: DetailOptions = {}): string {
  const { cwd, branch, started, last_active, fork_origin } = entry, active = activeAt(entry);
  return plainLine(
    [
      sized && entry.size !== null && byteSize(entry.size),
      cwd === null ? entry.project : (project && subfolderIn(project, cwd)) ?? fromHome(cwd),
      branch,
      dated ? active : active.slice(-5),
      started && last_active && duration(Date.parse(last_active) - Date.parse(started)),
      fork_origin && `fork of ${shortId(fork_origin)}`,
      entry.superseded_by && `superseded by ${shortId(entry.superseded_by)}`,
      entry.is_subagent && "subagent",
      entry.missing_words?.length && `lacks: ${entry.missing_words.join(", ")}`,
    ].filter(Boolean).join(" · "),
  );
}

/** `25m`, `1h 10m`, `2d 3h`. Nothing for less than a minute. */
export function duration(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000), hours = Math.floor(minutes / 60), days = Math.floor(hours / 24);
  const units = days ? [[days, "d"], [hours % 24, "h"]] as const : [[hours, "h"], [minutes % 60, "m"]] as const;
  return units.filter(([count]) => count > 0).map((unit) => unit.join("")).join(" ");
}

/** A folder with `~` for the home folder. */
export function fromHome(folder: string): string {
  const home = normalize(knownHome() ?? "/").replace(/\/$/, "");
  return home && isInside(`${folder}/`, home) ? `~${folder.slice(home.length)}` : folder;
}

const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAY_MS = 86_400_000;

/** `Today`, `Yesterday`, `Monday 1 June`, or with the year if that is another, for a local time. */
export function dayLabel(time: string, now: Date = new Date()): string {
  const day = new Date(time.slice(0, 10));
  const age = (Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()) - day.getTime()) / DAY_MS;
  if (age === 0) return "Today";
  if (age === 1) return "Yesterday";
  const year = day.getUTCFullYear() === now.getFullYear() ? "" : ` ${day.getUTCFullYear()}`;
  return `${WEEKDAYS[day.getUTCDay()]} ${day.getUTCDate()} ${MONTHS[day.getUTCMonth()]}${year}`;
}
