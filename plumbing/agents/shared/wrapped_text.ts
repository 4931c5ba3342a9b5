/**
 * `text` without the elements at its start and end whose names `isWrapper` accepts, such as `<file name="a">…</file>`.
 * It is blank if there is nothing else.
 */
export function withoutWrappers(text: string, isWrapper: (tag: string) => boolean): string {
  let rest = text;
  for (let tag; (tag = /^\s*<([\w-]{1,40})[ >]/.exec(rest)?.[1]) && isWrapper(tag);) {
    const end = rest.indexOf(`</${tag}>`);
    if (end < 0) break;
    rest = rest.slice(end + `</${tag}>`.length).trimStart();
  }
  for (let tag; (tag = /<\/([\w-]{1,40})>\s*$/.exec(rest.slice(-80))?.[1]) && isWrapper(tag);) {
    const start = rest.lastIndexOf(`<${tag}>`);
    if (start < 0) break;
    rest = rest.slice(0, start).trimEnd();
  }
  return rest;
}
