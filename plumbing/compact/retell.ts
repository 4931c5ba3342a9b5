import type { Message } from "../model/session.ts";
import { resultOf, stepsOf } from "../model/steps.ts";
import { oneLine } from "../model/text.ts";

/** Something that the user or the assistant said, or that a summary says for them. */
export interface Said {
  readonly speaker: "user" | "assistant" | "summary";
  readonly text: string;
}

const MOST_FILES = 100;
const LONGEST_PATH = 200;

/** The conversation as one text, for where roles cannot be kept. Quoting keeps a speech from posing as another. */
export function retell(speeches: readonly Said[]): string {
  return speeches.map(({ speaker, text }) => `[${speaker}]\n${text.trim().replace(/^/gm, "> ")}`).join("\n\n");
}

/** The files that these messages changed, the latest last. The paths are the model's own words, from its calls. */
export function changedFiles(messages: readonly Message[]): string[] {
  const paths = stepsOf(messages).flatMap((step) => {
    const { use, target, otherTargets = [] } = step.call?.block ?? {};
    return use !== "edit" || target === undefined || resultOf(step)?.block.failed ? [] : [target, ...otherTargets];
  });
  const latestFirst = [...new Set(paths.reverse())].slice(0, MOST_FILES);
  return latestFirst.reverse().map((path) => oneLine(path, LONGEST_PATH));
}
