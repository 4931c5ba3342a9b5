// The reader of references of format 1, whose tag is that of the session's id and so fits all its states. A step has its
// check. A range has none, so the label of its snapshot recorded it.
import { tagOf } from "../model/reference.ts";
import { statOf } from "../storage/paths.ts";
import { type Source, sourceIn } from "./holdings.ts";
import { listArchive, type Snapshot } from "./snapshots.ts";

/** The states of the sessions whose id has this tag, from the archive and from the snapshots that undo edits. */
export function formerSnapshots(tag: string, undoing: readonly Snapshot[]): Source[] {
  const sources = [...listArchive(tag), ...undoing].flatMap((snapshot) => sourceIn(snapshot) ?? []);
  return sources.filter((source) => source.tag === tag);
}

/** Where to look, in order: where the range was recorded, else in the holder itself, and then in the other snapshots. */
export function formerSources(snapshots: readonly Source[], holder: Source | undefined, range = ""): Source[][] {
  const recorded = snapshots.filter(({ ranges }) => ranges?.includes(range));
  const isOwn = holder && tagOf(holder.id ?? "") === holder.tag && !recorded.some(({ id }) => id === holder.id);
  // A link that has shrunk was overwritten.
  const whole = snapshots.filter(({ snapshot, path }) =>
    !snapshot!.loose || (statOf(path)?.size ?? Infinity) >= snapshot!.size
  );
  return [
    whole.filter((one) => recorded.includes(one)),
    isOwn ? [holder] : [],
    whole.filter((one) => !recorded.includes(one)),
  ];
}
