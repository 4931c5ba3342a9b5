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
