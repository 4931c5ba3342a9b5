import { blockText } from "../../model/bodies.ts";
import type { Session } from "../../model/session.ts";
import { opening } from "../../model/text.ts";
import { type Purpose, purposesOf } from "../actions_of.ts";
import { logOf } from "../find_logs.ts";
import { baseName } from "../print_log.ts";
import { withRelativePaths } from "../output_of.ts";
import type { Aged } from "./known_texts.ts";

/** What the work is about at its end. Each map gives a weight, which is about 1 for what the last step had in hand. */
export interface Focus {
  readonly files: ReadonlyMap<string, number>;
  /** The names that were spoken of, searched for or reported as wrong. */
  readonly names: ReadonlyMap<string, number>;
  /** The lines of the latest edits, without their indentation. */
  readonly lines: ReadonlyMap<string, number>;
}

/** In steps. */
const [REACH, HALF_AGE] = [30, 6];
const READ_WEIGHT = 0.7;
/** A file that is spoken of is looked for among so many of the latest items. */
const TOUCHED_ITEMS = 600;
const MOST_FILES = 6;
const MOST_NAMES = 100;
const MOST_SPEECHES = 6;
const LONGEST_TEXT = 6000;
/** A name in code: one in backticks, or with a capital or an underscore inside. */
const NAME = /(?<=`)[A-Za-z_]\w{3,}(?=[`(])|\b[A-Za-z][a-z\d]*(?:[A-Z]|_[A-Za-z])\w{2,}/g;
const FILE_NAME = /\b[\w-]{1,80}\.[a-z]{1,5}\b/g;

export function focusOf(session: Session, items: readonly Aged[]): Focus {
  const files = new Map<string, number>(), names = new Map<string, number>(), lines = new Map<string, number>();
  const spoken = new Map<string, number>();
  const hear = (text: string, weight: number): void => {
    const start = opening(text, LONGEST_TEXT);
    for (const name of new Set(start.match(NAME))) add(names, name, weight);
    for (const name of new Set(start.match(FILE_NAME))) add(spoken, name, weight);
  };
  const see = ({ kind, subject }: Purpose, weight: number): void => {
    if (kind !== "edit" && kind !== "read") return hear(subject, weight);
    for (const path of subject.split(", ")) add(files, path, weight * (kind === "edit" ? 1 : READ_WEIGHT));
  };
  const speeches = items.filter(({ place: { block } }) => block.kind === "prompt" || block.kind === "answer");
  for (const [later, { place, age }] of speeches.slice(-MOST_SPEECHES).reverse().entries()) {
    hear(blockText(session, place), weightAt(age + 2 * later));
  }
  for (const { step, place, age } of items.filter(({ age }) => age < REACH)) {
    const use = step?.call?.block.use, weight = weightAt(age);
    if (!step?.call) continue;
    const log = logOf(session, step);
    if (log) {
      let entryAge = age;
      for (const entry of log.entries.toReversed()) {
        if (entryAge >= REACH) break;
        if (entry.kind === "narration") hear(entry.text, weightAt(entryAge));
        else if (entry.kind !== "unlisted") see(entry, weightAt(entryAge));
        entryAge += entry.steps;
      }
      continue;
    }
    for (const purpose of purposesOf(session, step)) see(purpose, weight);
    if (place.block.failed) hear(blockText(session, place).slice(-LONGEST_TEXT), weight);
    if (use !== "edit" && (use === "run" || age > HALF_AGE)) continue;
    const input = opening(blockText(session, step.call), LONGEST_TEXT);
    hear(input, use === "edit" ? weight / 4 : weight);
    for (const line of use === "edit" ? input.split("\n") : []) {
      lines.set(line.replace(/^[+-]|^\w+: /, "").trim(), weight);
    }
  }
  for (const path of touchedFiles(items.slice(-TOUCHED_ITEMS))) {
    const weight = spoken.get(baseName(path));
    if (weight) add(files, withRelativePaths(session, path), weight / 2);
  }
  return { files: heaviest(files, MOST_FILES), names: heaviest(names, MOST_NAMES), lines };
}

export function weightAt(age: number, halfAge = HALF_AGE): number {
  return 1 / (1 + age / halfAge);
}

function touchedFiles(items: readonly Aged[]): Set<string> {
  const calls = items.flatMap(({ step }) => step?.call?.block ?? []);
  return new Set(calls.flatMap(({ use, target }) => (use === "edit" || use === "read") && target || []));
}

function add(weights: Map<string, number>, key: string, weight: number): void {
  weights.set(key, (weights.get(key) ?? 0) + weight);
}

function heaviest(weights: ReadonlyMap<string, number>, count: number): Map<string, number> {
  return new Map([...weights].sort((a, b) => b[1] - a[1]).slice(0, count));
}
