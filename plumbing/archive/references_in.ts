import type { ByteSource } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { Block } from "../model/block.ts";

/** By tag, what follows the colon: `812kqz` for a block, `83-302` for a range. */
export type References = Map<string, Set<string>>;

/** Every note, stub and log has one of these words. */
const MARK = /pare[-_ ](?:recall|note)/;
/** In a log, a tag can end a line of text and so stand for the references on the next ones. */
const REFERENCE = /(?<!\d)(\d{6}):(?:\\+n)?(\d+(?:[a-z]{3}|-\d+))(?![\w-])/g;

/**
 * The references in a session's lines, found without parsing any. One that is only quoted counts too. Of those that a log
 * writes without their tag, it finds the first of each tag.
 */
export function referencesIn(source: ByteSource): References {
  const references: References = new Map();
  scanLines(source, (bytes) => addLineReferences(references, bytes));
  return references;
}

/** Adds what `referencesIn` finds in one line. */
export function addLineReferences(references: References, line: string | Uint8Array): void {
  const text = typeof line === "string" ? line : decodeLine(line);
  if (MARK.test(text)) addReferences(references, text);
}

export function addReferences(references: References, text: string): void {
  for (const [, tag, rest] of text.matchAll(REFERENCE)) {
    references.set(tag, (references.get(tag) ?? new Set<string>()).add(rest));
  }
}

/** Whether a block is pare's own, or a call of `recall`, whose result may be a log. */
export function mayHoldReferences({ stubbed, use, kind, tool, target }: Block): boolean {
  return stubbed || use === "note" || (kind === "call" && (MARK.test(target ?? "") || MARK.test(tool ?? "")));
}

export function isRange(rest: string): boolean {
  return rest.includes("-");
}
