import type { Entry } from "../../plumbing/find/listing/entry.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { authorOf } from "../../plumbing/read/author_of.ts";
import { speakerOf } from "../listing/matches.ts";
import { widthOf, wrapStyled } from "../output/columns.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { bold, cyan, dim, green, magenta, yellow } from "../output/style.ts";
import { type Passage, passageText } from "./passages.ts";

const INDENT = "  ";
const SPEAKER_STYLES = {
  prompt: green,
  answer: cyan,
  summary: magenta,
  detour: magenta,
  note: yellow,
  aside: dim,
  stray: magenta,
};

/** The title and the facts. Like `passageLines`, it gives lines of at most `width` columns that are safe for a terminal. */
export function headerLines(session: Session, entry: Entry, passages: readonly Passage[], width: number): string[] {
  const facts = headerFacts(session, entry, passages).join(" · ");
  return [...wrapped(plainLine(entry.title), width).map(bold), ...wrapped(facts, width).map(dim)];
}

/** Agent, branch, number of messages, start and last activity, without what is unknown. */
export function headerFacts({ agent }: Session, entry: Entry, passages: readonly Passage[]): string[] {
  return [
    agent.label,
    plainLine(entry.branch ?? ""),
    counted(passages.filter(({ kind }) => kind === "prompt" || kind === "answer").length, "message"),
    entry.started && `started ${localTime(entry.started)}`,
    entry.last_active && `last active ${localTime(entry.last_active)}`,
  ].filter((fact): fact is string => Boolean(fact));
}

/** One passage, after a blank line. The speaker is named unless the `previous` passage was already theirs. */
export function passageLines(passage: Passage, previous: Passage | undefined, width: number): string[] {
  const speaker = newSpeaker(passage, previous), { timestamp } = passage.message;
  const style = SPEAKER_STYLES[passage.kind === "steps" ? "answer" : passage.kind];
  const heading = speaker ? [bold(style(speaker)) + (timestamp ? dim(`  ${localTime(timestamp).slice(-5)}`) : "")] : [];
  if (passage.kind === "steps") return ["", ...heading, INDENT + dim(`⋯ ${counted(passage.count, "tool step")}`)];
  if (!passage.places.length) return ["", ...heading];
  const text = plain(passageText(passage.session, passage.places)).replaceAll("\t", "    ");
  return ["", ...heading, ...wrapped(text, width - INDENT.length).map((line) => line && INDENT + line)];
}

/** Whose passage this is, unless it goes on from the agent's `previous` one. */
export function newSpeaker(passage: Passage, previous: Passage | undefined): string | undefined {
  const { kind } = passage, agent = authorOf(passage.session, passage.message);
  if (passage.kind === "aside" || passage.kind === "stray") {
    return speakerOf(passage.places[0].block.kind, agent) + (kind === "stray" ? ", on a branch that was left" : "");
  }
  if (kind === "prompt") return "You";
  if (kind === "note") return "Note";
  if (kind === "summary") return "Compacted";
  if (kind === "detour") return "Summary of another branch";
  return previous?.kind === "answer" || previous?.kind === "steps" ? undefined : agent.label;
}

/** Wraps at spaces where it can. What is left of an indented line or a list item stays under its start. */
export function wrapped(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    if (line.length <= 2 * width && widthOf(line) <= width) return line;
    const lead = /^ *(?:[-*>] |\d+\. )?/.exec(line)![0].slice(0, width >> 1), hang = " ".repeat(lead.length);
    return wrapStyled(line.slice(lead.length), width - lead.length)
      .map((piece, at) => (at ? hang : lead) + piece);
  });
}
