import { type Cover, escaped, lostText, runTitle, type Speech, type StepRun, stepSummary } from "./sharing.ts";
import type { Section, StepView } from "./view_step.ts";

const LANGUAGES: Record<Section["kind"], string> = { command: "sh", input: "", diff: "diff", result: "" };
const FENCE = /^\s*(?:[-*>] +|\d+\. +)?(`{3,}(?!.*`)|~{3,})(.*)$/;
/** Code in a line, or the start of a tag. */
const CODE_OR_TAG = /(?<!`)(`{1,8})(?!`).*?(?<!`)\1(?!`)|\\.|(<)(?![a-z]+:\/\/)(?=[a-z/!?])/gi;

export function markdownCover({ title, facts, notice }: Cover): string[] {
  return [`# ${withTagsAsText(title)}`, "", withTagsAsText(facts.join(" · ")), "", `_${notice}_`];
}

/** Each block comes after a blank line. */
export function markdownLines({ speaker, turn, parts }: Speech): string[] {
  const heading = speaker ? [turn === undefined ? `## ${speaker}` : `## ${speaker} · turn ${turn}`] : [];
  const blocks = parts.flatMap((part) => "words" in part ? selfContained(part.words) : runBlocks(part));
  return [...heading, ...blocks].flatMap((block) => ["", block]);
}

function runBlocks(run: StepRun): string[] {
  const blocks = [...run.steps.flatMap(stepBlocks), ...run.lost ? [`_${lostText(run.lost)}_`] : []];
  if (run.steps.length < 2) return blocks;
  return [`<details>\n<summary>${escaped(runTitle(run))}</summary>`, ...blocks, "</details>"];
}

function stepBlocks(step: StepView): string[] {
  return [`<details>\n${stepSummary(step)}`, ...step.sections.map(codeBlock), "</details>"];
}

/** Its fence is longer than any in the text. */
function codeBlock({ kind, text }: Section): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${LANGUAGES[kind]}\n${text}\n${fence}`;
}

/** Agents write Markdown, so that stays. But a tag, or a code block that is left open, would swallow what follows. */
function selfContained(text: string): string {
  let open: string | undefined;
  const lines = text.split("\n").map((line) => {
    const [, fence, rest] = FENCE.exec(line) ?? [], wasOpen = open !== undefined;
    if (open === undefined) open = fence;
    else if (fence?.startsWith(open) && !rest.trim()) open = undefined;
    return wasOpen || fence ? line : withTagsAsText(line);
  });
  return [...lines, ...open ? [open] : []].join("\n");
}

function withTagsAsText(line: string): string {
  return line.replace(CODE_OR_TAG, (match, _ticks, tag) => tag ? "\\<" : match);
}
