import type { Fault } from "../../model/fault.ts";
import { hiddenBranch } from "../shared/hidden_branch.ts";
import { missingHeader } from "../shared/missing_header.ts";
import { withReach } from "../shared/parents.ts";
import { refusals } from "../shared/refusals.ts";
import { missingFields } from "../shared/required_fields.ts";
import type { Branch } from "./branch.ts";
import type { PiMessage } from "./describe.ts";
import type { KeptWindow } from "./window.ts";

/** The damage that is particular to Pi's sessions, for a thread of `total` entries of which some are `stranded`. */
export function faultsOf(
  messages: readonly PiMessage[],
  branch: Branch,
  window: KeptWindow,
  total: number,
  stranded: number,
): Fault[] {
  return [
    ...missingHeader(messages),
    ...missingFields(branch.path.slice(window.from)),
    ...withReach(brokenLinks(branch, window), total, stranded),
    ...hiddenBranches(branch),
    ...refusals(branch.path, ({ facts }) => facts.kind === "response" || facts.kind === "compaction"),
  ];
}

function brokenLinks({ path, breaks }: Branch, { at, from, dangling }: KeptWindow): Fault[] {
  const compacted = new Set(breaks.size && at >= 0 ? path.slice(0, from + 1) : []);
  const faults = [...breaks].map(([entry, { fault }]): Fault =>
    compacted.has(entry) && fault.code !== "parent-cycle" ? { ...fault, severity: "warning" } : fault
  );
  if (dangling) {
    const message = "the first entry that the compaction keeps is not before it";
    faults.push({ code: "missing-kept-line", severity: "error", index: path[at].index, message });
  }
  return faults;
}

/** Going elsewhere in the tree is a choice if it left a summary. */
function hiddenBranches({ entries, path, ids }: Branch): Fault[] {
  const wasSummarised = ({ index }: PiMessage): boolean =>
    path.some((entry) => entry.index > index && entry.facts.kind === "branch-summary");
  const compactedAt = path.findLast(({ facts }) => facts.kind === "compaction")?.index ?? -1;
  const recent = entries.filter(({ index }) => index > compactedAt);
  return hiddenBranch(recent, path, ({ parentId }) => ids.get(parentId ?? ""), wasSummarised);
}
