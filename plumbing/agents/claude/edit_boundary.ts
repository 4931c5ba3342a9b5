import { asObject, isObject, type Json } from "../../jsonl/json.ts";
import type { Plan } from "../../model/plan.ts";
import { survivingAncestors } from "../shared/parents.ts";
import { preservedLines } from "./chain.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import type { ClaudeSession } from "./link.ts";

/** The ids that stand in a fork for a line of its source: none if it goes, and several if it has gained neighbours. */
type IdsInFork = (id: unknown) => readonly string[];

/** Makes the record of a compaction's boundary name only lines that the fork has. */
export function editBoundary(
  session: ClaudeSession,
  plan: Plan<Facts>,
  boundary: ClaudeMessage,
  record: Json,
  idsInFork: IdsInFork,
): void {
  if (boundary.facts.preserved) editPreserved(session, plan, boundary, asObject(record.compactMetadata), idsInFork);
  // It names the line before it for the sake of viewers. A flat fork has no such line.
  const before = record.logicalParentUuid;
  if (typeof before !== "string") return;
  const survivor = plan.flat ? null : survivingAncestors(plan, session.links.chain.ids)(before);
  if (survivor === null) delete record.logicalParentUuid;
  else record.logicalParentUuid = survivor;
}

/** If one listed line is missing, the client drops them all. A flat fork has them in its chain, and lists none. */
function editPreserved(
  { thread, links: { chain } }: ClaudeSession,
  plan: Plan<Facts>,
  boundary: ClaudeMessage,
  metadata: Json,
  idsInFork: IdsInFork,
): void {
  const { lines, whole } = preservedLines(boundary, chain);
  // The user may have rewound into what the latest compaction preserved. Going on from the last line undoes that.
  const undoesRewind = plan.changes.values().some(({ fixes }) => fixes.includes("leaf-behind"));
  const standing = new Set(boundary === chain.boundary && !undoesRewind ? thread : lines);
  const kept = plan.flat ? [] : lines.filter((line) => standing.has(line)).flatMap(({ id }) => idsInFork(id));
  if (!kept.length) {
    delete metadata.preservedMessages;
    delete metadata.preservedSegment;
    return;
  }
  // A list needs no links between its lines, which a broken segment lacks.
  if (!whole) metadata.preservedMessages ??= {};
  const { preservedMessages: list, preservedSegment: segment } = metadata;
  const anchorUuid = survivingAncestors(plan, chain.ids)(boundary.facts.preserved?.anchor ?? null) ?? boundary.id;
  if (isObject(segment)) Object.assign(segment, { headUuid: kept[0], anchorUuid, tailUuid: kept.at(-1) });
  if (!isObject(list)) return;
  Object.assign(list, { anchorUuid, uuids: kept });
  if (Array.isArray(list.allUuids)) list.allUuids = list.allUuids.flatMap(idsInFork);
}
