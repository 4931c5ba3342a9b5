import { bytesAt, type ByteSource } from "../jsonl/byte_source.ts";
import type { Occurrence } from "../secrets/secret_finder.ts";
import { merged } from "../secrets/spans.ts";

/** Bytes to put in the place of as many others. */
export interface Patch {
  readonly offset: number;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

const MARK = "[REDACTED]";

/** A patch that writes `after` over what is at `offset`. */
export function patchAt(source: ByteSource, offset: number, after: Uint8Array): Patch {
  return { offset, before: bytesAt(source, offset, after.length), after };
}

/** One mask for each run of overlapping occurrences, in order. */
export function masksOf(source: ByteSource, occurrences: readonly Occurrence[]): Patch[] {
  return merged(occurrences.map(({ start, end }) => [start, end])).map(([start, end]) => {
    const before = bytesAt(source, start, end - start);
    // In UTF-16, every other byte is a NUL, and must stay one.
    const characters = before.filter(Boolean), mask = maskOf(characters, startsYamlValue(source, start));
    let next = 0;
    return { offset: start, before, after: before.map((byte) => byte && mask.charCodeAt(next++)) };
  });
}

function startsYamlValue(source: ByteSource, offset: number): boolean {
  const start = Math.max(0, offset - 40), before = bytesAt(source, start, offset - start);
  return /\n[a-z_]+: $/.test(new TextDecoder().decode(before));
}

function maskOf(bytes: Uint8Array, isYamlValue: boolean): string {
  // Digits may be a JSON number, which must stay one.
  if (bytes.every((byte) => byte >= 48 && byte <= 57)) return "9".repeat(bytes.length);
  // YAML would read a list after `[` and an alias after `*`.
  if (isYamlValue) return "REDACTED".padEnd(bytes.length, "*").slice(0, bytes.length);
  return (bytes.length < MARK.length ? "" : MARK).padEnd(bytes.length, "*");
}

/** `source` as it will be once the patches are applied. */
export function patchedSource(source: ByteSource, patches: readonly Patch[]): ByteSource {
  const read = (into: Uint8Array, from: number): void => {
    source.read(into, from);
    for (const { offset, after } of patches) {
      if (offset >= from + into.length || offset + after.length <= from) continue;
      const skipped = Math.max(0, from - offset);
      into.set(after.subarray(skipped, from + into.length - offset), offset + skipped - from);
    }
  };
  return { size: source.size, read };
}
