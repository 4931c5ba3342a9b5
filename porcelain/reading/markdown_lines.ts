import type { Entry } from "../../plumbing/find/listing/entry.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { type Passage, passageText } from "./passages.ts";
import { headerFacts, newSpeaker } from "./reader_lines.ts";

export function markdownHeader(session: Session, entry: Entry, passages: readonly Passage[]): string[] {
  return [`# ${plainLine(entry.title)}`, "", headerFacts(session, entry, passages).join(" · ")];
}

/** One passage, after a blank line. Agents write Markdown, so the text stays as it is. */
export function markdownPassage(passage: Passage, previous: Passage | undefined): string[] {
  const speaker = newSpeaker(passage, previous);
  const text = passage.kind === "steps"
    ? `_${counted(passage.count, "tool step")}_`
    : withFenceClosed(plain(passageText(passage.session, passage.places)));
  return [...speaker ? ["", `## ${speaker}`] : [], ...text ? ["", text] : []];
}

/** A code block that is left open would swallow the rest of the document. */
function withFenceClosed(text: string): string {
  let open: string | undefined;
  for (const [, fence, rest] of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$/gm)) {
    if (open === undefined) open = fence;
    else if (fence.startsWith(open) && !rest.trim()) open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}
