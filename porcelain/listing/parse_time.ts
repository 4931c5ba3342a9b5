import { usageError } from "../cli/command.ts";

const UNITS: readonly [name: RegExp, minutes: number][] = [
  [/^(m|mins?|minutes?)$/, 1],
  [/^(h|hours?)$/, 60],
  [/^(d|days?)$/, 24 * 60],
  [/^(w|weeks?)$/, 7 * 24 * 60],
  [/^(mo|months?)$/, 30 * 24 * 60],
  [/^(y|years?)$/, 365 * 24 * 60],
];
const DAYS_AGO = new Map([["today", 0], ["yesterday", 1]]);

/**
 * The time that a person means by `2026-06-01`, `2026-06`, `2026-06-01 14:30`, RFC 3339, `today`, `yesterday` or an age
 * such as `3d` or `2 weeks ago`. It is local unless it names a zone. Of a day or a month, `edge` chooses the moment.
 */
export function parseTime(given: string, edge: "start" | "end", now: Date = new Date()): Date {
  const text = given.trim().toLowerCase(), time = ageBefore(text, now) ?? edgeOf(text, edge, now) ?? moment(text);
  if (time && !isNaN(time.getTime())) return time;
  throw usageError(`"${given}" is not a time`, "Write 2026-06-01, 2026-06-01T14:30, yesterday, or an age: 3h, 2d, 1w.");
}

function ageBefore(text: string, now: Date): Date | undefined {
  const [, count, unit = ""] = /^(\d+)[ .]?([a-z]+)(?:[ .]ago)?$/.exec(text) ?? [];
  const minutes = UNITS.find(([name]) => name.test(unit))?.[1];
  return minutes === undefined ? undefined : new Date(now.getTime() - Number(count) * minutes * 60_000);
}

function edgeOf(text: string, edge: "start" | "end", now: Date): Date | undefined {
  const ago = DAYS_AGO.get(text), date = /^\d{4}-\d\d(-\d\d)?$/.test(text) && isDate(text);
  if (ago === undefined && !date) return undefined;
  const [year, month, day] = ago === undefined
    ? text.split("-").map(Number)
    : [now.getFullYear(), now.getMonth() + 1, now.getDate() - ago];
  if (edge === "start") return new Date(year, month - 1, day ?? 1);
  const next = day === undefined ? new Date(year, month, 1) : new Date(year, month - 1, day + 1);
  return new Date(next.getTime() - 1);
}

function moment(text: string): Date | undefined {
  const [, date, time] = /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::[\d.]+)?(?:z|[+-]\d\d:?\d\d)?)$/.exec(text) ?? [];
  return date && isDate(date) ? new Date(`${date}T${time.toUpperCase()}`) : undefined;
}

/** `Date` takes 30 February for a day in March. */
function isDate(text: string): boolean {
  return new Date(text).toJSON()?.startsWith(text) ?? false;
}
