import { rollback, type RollbackRecord } from "../../plumbing/archive/rollback.ts";
import { listSnapshots, type Snapshot } from "../../plumbing/archive/snapshots.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import { command, jsonFlag, switchFlag, textFlag, usageError } from "../cli/command.ts";
import { watched } from "../cli/watched.ts";
import { undoLine } from "../edit/outcome.ts";
import { printResult } from "../output/notify.ts";
import { byteSize } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJson, printLines } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";

export default command({
  args: "[ID]",
  description:
    "Undoes an edit in place or an `rm`: restores a snapshot byte for byte, after a snapshot of what it replaces.\n" +
    "ID is a snapshot's id, a unique part of it, or the path of a gzip file, such as one of excise's snapshots.",
  examples: ["pare rollback --list", "pare rollback 20260601-091500-4be1a7", "pare rollback 4be1a7 --to before.jsonl"],
  flags: {
    list: switchFlag("List the snapshots, newest first"),
    to: textFlag("PATH", "Restore here, instead of where the snapshot was taken"),
    json: jsonFlag,
  },
  async run({ list, to, json }, [id]): Promise<void> {
    if (list && (id ?? to) !== undefined) throw usageError("--list takes neither an ID nor --to");
    if (list) return json ? printJson(listSnapshots()) : printLines(table(listSnapshots()));
    if (id === undefined) throw usageError("rollback needs an ID, or --list", "`pare rollback --list` shows the IDs.");
    const record = await watched("restoring", (watch) => rollback(id, { to, ...watch }));
    printResult(record, json, () => summary(record));
  },
});

function table(snapshots: readonly Snapshot[]): string[] {
  if (!snapshots.length) return ["There are no snapshots. An edit with --in-place takes one, and so does `pare rm`."];
  return snapshots.map(({ id, created, size, path }) =>
    `${bold(plainLine(id))}  ${dim(localTime(created))}  ${byteSize(size).padStart(8)}  ${plainLine(path)}`
  );
}

function summary({ path, size, side_files, snapshot }: RollbackRecord): string[] {
  return [
    `Restored ${plainLine(path)} (${byteSize(size)})`,
    ...side_files.map((side) => `Restored ${plainLine(side)}`),
    ...snapshot ? [undoLine(snapshot)] : [],
  ];
}
