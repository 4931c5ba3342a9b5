import type { Entry } from "../../plumbing/find/listing/entry.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { widthOf, wrapStyled } from "../output/columns.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { bold, cyan, dim, green, magenta, red, type Style, yellow } from "../output/style.ts";
import { newSpeaker, newTurn, type Passage, passageText } from "./passages.ts";
import { type Section, type StepView, viewStep } from "./view_step.ts";

const INDENT = "  ";
const SPEAKER_STYLES = {
  prompt: green,
  answer: cyan,
  steps: cyan,
  step: cyan,
  summary: magenta,
  detour: magenta,
  note: yellow,
  aside: dim,
  stray: magenta,
};
const DIFF_STYLES: Partial<Record<string, Style>> = { "+": green, "-": red, "@": cyan };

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
  const body = bodyLines(passage, width - INDENT.length).map((line) => line && INDENT + line);
  return ["", ...headingLines(passage, previous), ...body];
}

function headingLines(passage: Passage, previous: Passage | undefined): string[] {
  const speaker = newSpeaker(passage, previous), turn = newTurn(passage, previous), { timestamp } = passage.message;
  if (!speaker) return [];
  const facts = [...timestamp ? [localTime(timestamp).slice(-5)] : [], ...turn === undefined ? [] : [`turn ${turn}`]];
  return [[bold(SPEAKER_STYLES[passage.kind](speaker)), ...facts.map(dim)].join("  ")];
}

function bodyLines(passage: Passage, width: number): string[] {
  if (passage.kind === "steps") return [dim(`⋯ ${counted(passage.count, "tool step")}`)];
  if (passage.kind === "step") return stepLines(viewStep(passage.session, passage.step), width);
  return passage.places.length ? wrapped(withoutTabs(passageText(passage)), width) : [];
}

function stepLines({ tool, subject, problem, sections }: StepView, width: number): string[] {
  // A command or an input has the subject in full.
  const shown = sections[0]?.kind === "command" || sections[0]?.kind === "input" ? "" : subject;
  const title = [bold(`▸ ${tool}`), shown, problem ? red(`(${problem})`) : ""].filter(Boolean).join(" ");
  return [...wrapStyled(title, width), ...sections.flatMap((section) => sectionLines(section, width))];
}

/** A bar sets a tool's output apart from what anybody said. */
function sectionLines({ kind, text }: Section, width: number): string[] {
  const margin = kind === "result" ? dim("│ ") : INDENT;
  return withoutTabs(kind === "command" ? `$ ${text}` : text).split("\n").flatMap((line) => {
    const style = kind === "result" ? dim : kind === "diff" && DIFF_STYLES[line[0]] || String;
    return wrapped(line, width - INDENT.length).map((piece) => margin + style(piece));
  });
}

function withoutTabs(text: string): string {
  return text.replaceAll("\t", "    ");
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
