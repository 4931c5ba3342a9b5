import { visitValues } from "../agents/shared/database_rows.ts";
import { isDatabase } from "../agents/shared/sqlite.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { agentOfLines } from "../read/read_session.ts";
import { opaqueSpans } from "../secrets/opaque_spans.ts";
import type { Occurrence, SecretFinder } from "../secrets/secret_finder.ts";
import type { FileContent } from "./content.ts";
import { type MaskedSession, maskSession } from "./mask_session.ts";
import { masksOf, type Patch } from "./patches.ts";
import type { TracedFile } from "./traced_files.ts";

/** Why a secret stays in a file. With `piece` and `opaque`, its other occurrences are masked. */
export type MaskObstacle = "database" | "freed" | "git" | "binary" | "setting" | "linked" | "piece" | "opaque";

/** What a file holds of the secrets, and what it takes to mask them. */
export interface Examination {
  readonly occurrences: readonly Occurrence[];
  readonly obstacle?: MaskObstacle;
  readonly patches: readonly Patch[];
  readonly masked?: MaskedSession;
}

export async function examine(
  { source, kind }: FileContent,
  { path, keptAs }: TracedFile,
  finder: SecretFinder,
): Promise<Examination> {
  const occurrences = finder.findIn(source);
  if (kind === "database") return examineDatabase(path, occurrences, finder);
  if (!occurrences.length) return { occurrences, patches: [] };
  if (kind !== "text" || keptAs) return { occurrences, obstacle: kind === "text" ? keptAs : kind, patches: [] };
  const sure = occurrences.filter(({ isDoubtful }) => !isDoubtful), maskable = outsideOpaque(source, sure);
  const masks = masksOf(source, maskable), agent = agentOfLines(source, path);
  const masked = agent && await maskSession({ agent, path, source }, masks, finder);
  const hasPiece = occurrences.some((one) => one.isDoubtful && !masks.some((mask) => overlaps(mask, one)));
  const obstacle = maskable.length < sure.length ? "opaque" : hasPiece ? "piece" : undefined;
  return { occurrences, obstacle, patches: masked?.patches ?? masks, masked };
}

function examineDatabase(path: string, inPages: readonly Occurrence[], finder: SecretFinder): Examination {
  if (!isDatabase(path)) return { occurrences: inPages, obstacle: "database", patches: [] };
  const inRows: Occurrence[] = [];
  visitValues(path, (value) => finder.find(value).forEach((found) => inRows.push(found)));
  return { occurrences: inRows.length ? inRows : inPages, obstacle: inRows.length ? "database" : "freed", patches: [] };
}

function overlaps({ offset, after }: Patch, { start, end }: Occurrence): boolean {
  return start < offset + after.length && end > offset;
}

/** The occurrences that lie in no image or sealed value. What is mostly a secret is neither. */
function outsideOpaque(source: ByteSource, occurrences: readonly Occurrence[]): Occurrence[] {
  const outside: Occurrence[] = [];
  let next = 0;
  scanLines(source, (line, offset) => {
    const first = next;
    while (next < occurrences.length && occurrences[next].start < offset + line.length) next++;
    // In Latin-1, a character's position is its byte's.
    const spans = next > first ? opaqueSpans(new TextDecoder("latin1").decode(line)) : [];
    for (const one of occurrences.slice(first, next)) {
      const [start, end] = [one.start - offset, one.end - offset];
      if (!spans.some(([from, to]) => start >= from && end <= to && 2 * (end - start) < to - from)) outside.push(one);
    }
    return next === occurrences.length;
  });
  return outside;
}
