import { maskedText } from "../excerpt/masked_line.ts";
import { isTrouble } from "../excerpt/scores.ts";
import { printedLines } from "../excerpt/text_lines.ts";
import { DOCUMENT } from "../excerpter.ts";
import { type Focus, weightAt } from "./focus_of.ts";
import { isSameFile, type KnownText } from "./known_texts.ts";
import type { Passage } from "./state.ts";

/** A definition, a paragraph or a section: what is shown whole or not at all. */
export interface Section {
  readonly source: KnownText;
  /** Its place among those of its source. */
  readonly at: number;
  readonly text: string;
  /** Its lines that are long enough to be told from others, without their indentation. */
  readonly keys: readonly string[];
  worth: number;
}

/** In characters. A section ends before a definition or a heading, or at any blank line once it is long. */
const SECTION = { least: 150, longProse: 600, longCode: 1800, most: 2600 };
const MEMBER =
  /^(?:\t| {2}| {4})(?:@|\/\*\*|(?:defp?|fn|fun|pub|async|private|public|protected|static|override|it|test)\b)/;
const DEFINITION = /^(?:\w+ ){0,3}(?:func|function|fn|defp?|class|type|interface|struct|enum|impl) /;
const LEAST_KEY = 12;
const LEAST_WORTH = 0.15;
/** A section gains this share of the worth of the one beside it, so that what matters stays unbroken. */
const NEIGHBOUR_SHARE = 0.4;
const DEFINITION_WEIGHT = 3;
/** Neither files nor other texts take more of the room while the others have something to show. */
const FIRST_SHARES = { code: 0.75, prose: 0.45 };
/** What the title and the fence of a source cost, in characters. */
const TITLE = 90;

/** The sections of these texts that are worth showing, the best first. */
export function rankSections(texts: readonly KnownText[], focus: Focus): Section[] {
  const sections = currentSections(texts), matches = nameMatches(sections, focus);
  const own = sections.map((section, at) => worthOf(section, matches[at], focus));
  for (const [at, section] of sections.entries()) {
    const near = (other: number): number => sections[other]?.source === section.source ? own[other] : 0;
    section.worth = own[at] + NEIGHBOUR_SHARE * Math.max(near(at - 1), near(at + 1));
  }
  const worthwhile = sections.filter(({ worth, source }) => worth >= LEAST_WORTH || source.kind === "report");
  return worthwhile.sort((a, b) => b.worth - a.worth);
}

/** The characters that passages may have. */
export interface Room {
  readonly total: number;
  /** The part that goes to reports first. A file can be read again, and what a subagent found cannot. */
  readonly reports: number;
}

/** The best sections that fit in the room and say something that is not `shown`, joined where they touch. */
export function choosePassages(ranked: readonly Section[], room: Room, shown: readonly string[]): Passage[] {
  const chosen = new Map<KnownText, Section[]>(), seen = new Set(shown), titled = new Set<string>();
  const spent = { reports: 0, code: 0, prose: 0 };
  const take = (section: Section, side: keyof typeof spent, most: number): boolean => {
    const { source, text, keys } = section, cost = text.length + (titled.has(source.subject) ? 0 : TITLE);
    if (spent.reports + spent.code + spent.prose + cost > room.total || spent[side] + cost > most) return false;
    if (isMostlyIn(keys, seen, 0.8)) return false;
    spent[side] += cost;
    titled.add(source.subject);
    chosen.getOrInsert(source, []).push(section);
    for (const key of keys) seen.add(key);
    return true;
  };
  const others = ranked.filter((section) =>
    section.source.kind !== "report" || !take(section, "reports", room.reports)
  );
  const left = others.filter((section) => {
    const side = isFile(section.source) ? "code" : "prose";
    return !take(section, side, FIRST_SHARES[side] * (room.total - spent.reports));
  });
  for (const section of left) take(section, "prose", Infinity);
  return [...chosen].flatMap(([{ kind, subject, reference }, sections]) =>
    joined(sections).map((text) => ({ kind, subject, reference, text: maskedText(printedLines(text).join("\n")) }))
  );
}

function isFile({ kind }: KnownText): boolean {
  return kind === "file" || kind === "doubtful";
}

function joined(sections: readonly Section[]): string[] {
  const texts: string[] = [];
  let next = -1;
  for (const { at, text } of sections.toSorted((a, b) => a.at - b.at)) {
    if (at === next) texts[texts.length - 1] += `\n${text}`;
    else texts.push(text);
    next = at + 1;
  }
  return texts.map((text) => text.replace(/^\n+/, "").trimEnd());
}

/** Without those that an edit has outdated, or that a later text of the same file has again, changed or not. */
function currentSections(texts: readonly KnownText[]): Section[] {
  const later = new Map<string, Set<string>>();
  return texts.toReversed().flatMap((source) => {
    const all = sectionsOf(source), isCode = isFile(source);
    const path = later.keys().find((other) => isCode && isSameFile(other, source.subject)) ?? source.subject;
    const seen = later.getOrInsert(path, new Set());
    const isReplaced = (keys: readonly string[]): boolean =>
      isMostlyIn(keys, seen, 0.5) || (isCode && DEFINITION.test(headOf(keys)) && seen.has(headOf(keys)));
    const current = all.filter(({ keys }) => !isReplaced(keys) && !keys.some((key) => source.outdated.has(key)));
    for (const { keys } of all) for (const key of keys) seen.add(key);
    return current;
  });
}

/** The first line of code, which most often defines what a section is about. */
function headOf(keys: readonly string[]): string {
  return keys.find((key) => !/^[/*#@]/.test(key)) ?? "";
}

function isMostlyIn(keys: readonly string[], others: ReadonlySet<string>, share: number): boolean {
  return keys.length > 0 && keys.filter((key) => others.has(key)).length >= share * keys.length;
}

export function keysOf(lines: readonly string[]): string[] {
  return lines.map((line) => line.trim()).filter((line) => line.length >= LEAST_KEY);
}

function sectionsOf(source: KnownText): Section[] {
  const lines = source.text.split("\n"), sections: Section[] = [];
  const isCode = isFile(source) && !DOCUMENT.test(source.subject);
  const long = isCode ? SECTION.longCode : SECTION.longProse;
  const starts = (line: string): boolean =>
    isCode ? /^\S/.test(line) || MEMBER.test(line) : /^(?:#|\*\*|\d+\. |diff |@@)/.test(line);
  let from = 0, length = 0;
  for (let at = 0; at <= lines.length; at++) {
    const followsBlank = at > 0 && lines[at - 1] === "" && lines[at] !== "";
    const ends = followsBlank && length >= (starts(lines[at] ?? "") ? SECTION.least : long);
    if (length && (ends || length >= SECTION.most || at === lines.length)) {
      const own = lines.slice(from, at);
      sections.push({ source, at: sections.length, text: own.join("\n"), keys: keysOf(own), worth: 0 });
      from = at;
      length = 0;
    }
    length += (lines[at]?.length ?? 0) + 1;
  }
  return sections;
}

/** For each section, the weight of the names in focus that it has. A name that many have counts for little. */
function nameMatches(sections: readonly Section[], { names }: Focus): number[] {
  if (!names.size) return sections.map(() => 0);
  const anyName = new RegExp(`\\b(?:${[...names.keys()].join("|")})\\b`, "g");
  const found = sections.map(({ text }) => [...new Set(text.match(anyName))]), counts = new Map<string, number>();
  for (const name of found.flat()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return found.map((own, at) => {
    const head = own.length ? headOf(sections[at].keys) : "";
    return own.reduce(
      (sum, name) =>
        sum + names.get(name)! * (head.includes(name) ? DEFINITION_WEIGHT : 1) / Math.sqrt(counts.get(name)!),
      0,
    );
  });
}

/**
 * The weights were set by how many of the lines that the next edits replaced, and of the names that the next steps used,
 * stayed in published sessions that were stopped midway. Halving or doubling any one changes that by about a point.
 */
function worthOf({ source, at, text, keys }: Section, match: number, { files, lines }: Focus): number {
  const { kind, subject, age, failed } = source;
  const named = Math.min(1.5, match / Math.sqrt(Math.max(1, text.length / 600)));
  switch (kind) {
    case "file":
    case "doubtful": {
      const inFocus = Math.min(2, Math.max(...subject.split(", ").map((path) => files.get(path) ?? 0)));
      const edited = keys.reduce((most, key) => Math.max(most, lines.get(key) ?? 0), 0);
      // The shorter a read was, the better it was aimed.
      const aimed = weightAt(age) * Math.min(1, 3000 / source.text.length);
      return Math.sqrt(0.05 + inFocus) * (0.25 + edited + aimed + named);
    }
    case "task":
      return 2 * weightAt(age, 300) * weightAt(at, 12) + named / 2;
    case "report":
      return weightAt(age, 30) * (weightAt(at, 12) + named);
    case "output":
      return weightAt(age) * (0.3 + named / 2 + (failed && keys.some(isTrouble) ? 1 : 0));
  }
}
