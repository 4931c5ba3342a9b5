/** The first `length` UTF-16 units of `text`, or one fewer where the cut would split a surrogate pair. */
export function opening(text: string, length: number): string {
  const last = text.charCodeAt(length - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
}

/** `text` on one line of at most `length` characters, ending in `…` if it was cut. Reads only the start of it. */
export function oneLine(text: string, length: number): string {
  const trimmed = text.trim(), start = opening(trimmed, length * 8);
  // A single space is not matched, as most white space is that.
  const line = start.replace(/ \s+|[^\S ]\s*/g, " ");
  return line.length <= length && start.length === trimmed.length ? line : `${opening(line, length - 1).trimEnd()}…`;
}

/** The first line of `text` that is not blank, cut to `length` characters. */
export function firstLine(text: string, length: number): string {
  return oneLine(opening(text.trimStart(), length * 8).split("\n", 1)[0], length);
}

/** FNV-1a over the length of `text` and at most 64 evenly spaced characters of it, in 30 bits. */
export function digestOf(text: string): number {
  const stride = Math.ceil(text.length / 64);
  let hash = Math.imul(0x811c9dc5 ^ text.length, 0x01000193);
  for (let at = 0; at < text.length; at += stride) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}

/** `1,234,567`. Written out because loading `Intl` costs 9 ms. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** The start of an id, for people: eight characters after any prefix such as `ses_`. */
export function shortId(id: string): string {
  return opening(id, (/^[a-z]{1,8}_/.exec(id)?.[0].length ?? 0) + 8);
}

/** `a, b, c`, or with `most` 2, `a, b and 1 more`. */
export function listed(items: readonly string[], most: number): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}
