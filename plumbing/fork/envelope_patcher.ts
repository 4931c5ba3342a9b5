import { visitMembers } from "../jsonl/walk_json.ts";
import type { Envelope, EnvelopePatch } from "../model/format.ts";

/** A line with new values in its envelope. Every other character is its source's. */
export interface PatchedLine {
  text: string;
  /** The JSON of each `patched` and `learnt` member. */
  readonly values: string[];
  /** Undefined if it has no such member. */
  parentId?: string | null;
}

/** A parent that is spelt in any other way is left to the parser. */
const PLAIN_PARENT = /^(?:null|"[\w-]*")$/;

/**
 * Patches envelopes, and tells which patched lines need not be parsed again.
 *
 * A patched line has every character of its source, apart from the values of its parent and of `patched` members. So its
 * blocks, and the rest of its description, are the source's. If its `patched` and `learnt` values are also those of the
 * line of its type that was parsed last, then they are valid JSON, and nothing new can be learnt from them.
 */
export class EnvelopePatcher {
  /** By type of line. */
  readonly #lastParsed = new Map<string, PatchedLine | undefined>();

  constructor(readonly envelope: Envelope) {}

  patch(source: string, patch: EnvelopePatch): PatchedLine {
    const line: PatchedLine = { text: "", values: [], parentId: undefined };
    let copied = 0;
    visitMembers(source, this.envelope, (kind, start, end, member) => {
      const old = source.slice(start, end), value = kind === "learnt" ? old : patch(member, old);
      if (kind === "parent" && PLAIN_PARENT.test(value)) line.parentId = value === "null" ? null : value.slice(1, -1);
      // No value is empty, so an odd parent makes a line unlike any other.
      else line.values.push(kind === "parent" ? "" : value);
      if (value === old) return;
      line.text += source.slice(copied, start) + value;
      copied = end;
    });
    line.text += source.slice(copied);
    return line;
  }

  isKnown(type: string, { values }: PatchedLine): boolean {
    const known = this.#lastParsed.get(type)?.values;
    return known?.length === values.length && known.every((value, at) => value !== "" && value === values[at]);
  }

  /** Notes the line of this type that was parsed last, or none if that was not valid. */
  setKnown(type: string, line: PatchedLine | undefined): void {
    this.#lastParsed.set(type, line);
  }
}
