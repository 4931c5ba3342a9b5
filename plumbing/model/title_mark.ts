/** What a fork's title says when nothing tells more. Forks of pare 0.1 and of cc-session have only this. */
export const EDITED = "edited";

const DEED = String.raw`(?:edited|trimmed|cut|repaired|annotated|from [\w ]+)`;
const MARK = new RegExp(String.raw`^(?:\[edited\] )*\[(${DEED}(?:, ${DEED})*)\] `);

/** A fork's title starts with what was done to it: `[from Codex, trimmed] Fix the build`. */
export function withMark(deeds: readonly string[], name: string): string {
  return `[${deeds.join(", ")}] ${name}`;
}

/** The two parts of a title. One without a mark has no deeds. */
export function splitMark(title: string): { deeds: string[]; name: string } {
  const [mark = "", deeds] = MARK.exec(title) ?? [];
  return { deeds: deeds?.split(", ") ?? [], name: title.slice(mark.length) };
}
