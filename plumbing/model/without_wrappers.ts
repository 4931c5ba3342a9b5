/**
 * `text` without the elements at its start and end whose names `isWrapper` accepts, such as `<file name="a">…</file>`.
 * It is blank if there is nothing else.
 */
export function withoutWrappers(text: string, isWrapper: (tag: string) => boolean): string {
  let rest = text;
  while (true) {
    const tag = /^\s*<([\w-]{1,40})[ >]/.exec(rest)?.[1];
    const end = tag && isWrapper(tag) ? rest.indexOf(`</${tag}>`) : -1;
    if (end < 0) break;
    rest = rest.slice(end + `</${tag}>`.length).trimStart();
  }
  while (true) {
    const tag = /<\/([\w-]{1,40})>\s*$/.exec(rest.slice(-80))?.[1];
    const start = tag && isWrapper(tag) ? rest.lastIndexOf(`<${tag}>`) : -1;
    if (start < 0) return rest;
    rest = rest.slice(0, start).trimEnd();
  }
}

/** Front ends and plugins of every agent put reminders, or what the editor shows, around what was typed. */
export function isContextTag(tag: string | undefined): boolean {
  return tag === "system-reminder" || tag === "system_reminder" || tag?.startsWith("ide_") === true;
}
