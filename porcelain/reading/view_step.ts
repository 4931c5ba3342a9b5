import { diffLines } from "diff";
import type { FileChange, Part } from "../../plumbing/model/block.ts";
import { blockText, readParts } from "../../plumbing/model/bodies.ts";
import { labelledText } from "../../plumbing/model/describe_message.ts";
import type { Place, Session } from "../../plumbing/model/session.ts";
import { resultOf, type Step } from "../../plumbing/model/steps.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { inProject } from "../inspect/subject_preview.ts";
import { plain, withoutBlankEnds } from "../output/plain.ts";

/** A step as a person reads it. All its text is safe for a terminal. */
export interface StepView {
  readonly tool: string;
  /** What it acts on, in one short line. */
  readonly subject: string;
  readonly problem?: "failed" | "no result";
  readonly sections: readonly Section[];
}

export interface Section {
  /** Each line of a diff starts with `+`, `-`, a space, or `@@` and the name of a file. */
  readonly kind: "command" | "input" | "diff" | "result";
  readonly text: string;
}

const SUBJECT_LENGTH = 100;
/** Comparing takes the square of this. Two texts that differ in more lines are shown one after the other. */
const MOST_CHANGED_LINES = 1000;

/** `clean` is given each text whole, before any is cut or compared. */
export function viewStep(session: Session, step: Step, clean: (text: string) => string = plain): StepView {
  const { call, outputs } = step, result = resultOf(step);
  const part = call && readParts(session, call.message)[call.at];
  const outcome = outputs.filter((place) => place === result || place.block.kind !== "result");
  const sections: Section[] = [
    ...part ? callSections(part, clean) : [],
    { kind: "result", text: clean(outcome.map((place) => outputText(session, place)).join("\n")) },
  ];
  const { tool, use, target = "", otherTargets = [], callId } = part ?? outputs[0].block;
  const targets = [target, ...otherTargets].map((path) => inProject(session, path)).join(", ");
  const isFailed = (result ?? outputs[0])?.block.failed, isOpen = callId !== undefined && !result;
  return {
    tool: oneLine(clean(call ? tool ?? "Tool" : use === "report" ? "Report" : "Your command"), SUBJECT_LENGTH),
    subject: oneLine(clean(targets), SUBJECT_LENGTH),
    problem: isFailed ? "failed" : isOpen ? "no result" : undefined,
    sections: sections.map(({ kind, text }) => ({ kind, text: withoutBlankEnds(text) })).filter(({ text }) => text),
  };
}

function outputText(session: Session, place: Place): string {
  if (place.block.kind === "image") return labelledText(session, place);
  const text = blockText(session, place);
  return session.agent.format.unwrap?.(text) ?? text;
}

function callSections({ use, target, caption, text, changes }: Part, clean: (text: string) => string): Section[] {
  const changed = changes?.() ?? [];
  if (changed.length) {
    const diff: Section = { kind: "diff", text: diffOf(changed, clean) };
    return caption?.startsWith("$ ") ? [diff, { kind: "command", text: clean(caption.slice(2)) }] : [diff];
  }
  if (use === "run" && target) return [{ kind: "command", text: clean(target) }];
  const isAllInSubject = text.replace(/^\w+: /, "") === oneLine(target ?? "", SUBJECT_LENGTH);
  return isAllInSubject ? [] : [{ kind: "input", text: clean(text) }];
}

function diffOf(changes: readonly FileChange[], clean: (text: string) => string): string {
  return changes.flatMap(({ path, before, after }, at) => {
    const heading = path ? [`@@ ${clean(path)}`] : at ? ["@@"] : [];
    return [...heading, ...changedLines(asLines(clean(before)), asLines(clean(after)))];
  }).join("\n");
}

/** A last line without its end would differ from the same line with one. */
function asLines(text: string): string {
  return text && !text.endsWith("\n") ? `${text}\n` : text;
}

function changedLines(before: string, after: string): string[] {
  const marked = (mark: string, text: string): string[] => text.split("\n").slice(0, -1).map((line) => mark + line);
  const hunks = before && diffLines(before, after, { maxEditLength: MOST_CHANGED_LINES });
  if (!hunks) return marked("-", before).concat(marked("+", after));
  return hunks.flatMap(({ added, removed, value }) => marked(added ? "+" : removed ? "-" : " ", value));
}
