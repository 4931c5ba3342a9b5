import { decodeLine } from "../jsonl/parse_record.ts";
import { readBytes } from "../model/bodies.ts";
import type { ForkLine } from "../model/format.ts";
import type { Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";

// A pair of escapes, a lone one, or any other escape, which must be stepped over.
const SURROGATE_ESCAPES = /\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)|\\./gi;

export function originOf(line: ForkLine): Message | undefined {
  return "kept" in line ? line.kept : line.from;
}

/** Whether a line of the fork is its source's line, byte for byte. */
export function keepsBytes(plan: Plan, line: ForkLine): boolean {
  return "kept" in line && !line.patch && !mendsSurrogates(plan, line);
}

/** A line of the fork before its patch. */
export function unpatchedText(source: Session, line: ForkLine): string {
  return "kept" in line ? decodeLine(readBytes(source, line.kept)) : JSON.stringify(line.record);
}

/** A line of the fork as it is written. */
export function lineText(plan: Plan, line: ForkLine, unpatched: string): string {
  const text = line.patch ? line.patch(unpatched) : unpatched;
  if (!mendsSurrogates(plan, line)) return text;
  return text.replace(SURROGATE_ESCAPES, (escape, lone?: string) => lone ? "\\ufffd" : escape);
}

function mendsSurrogates({ changes }: Plan, line: ForkLine): boolean {
  return changes.get(originOf(line)?.index ?? -1)?.fixes.includes("lone-surrogate") ?? false;
}
