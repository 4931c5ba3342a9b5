import { undo, type UndoOptions, type UndoRecord } from "../../plumbing/archive/undo.ts";
import { PareError } from "../../plumbing/errors.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import { requireYes } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { watched } from "../cli/watched.ts";
import { dryRunFlag } from "../edit/flags.ts";
import { printResult } from "../output/notify.ts";
import { plainLine } from "../output/plain.ts";
import { printErr } from "../output/print.ts";
import { dim, yellow } from "../output/style.ts";

const NAMES: Readonly<Record<UndoRecord["undone"], string>> = {
  fork: "the fork",
  handoff: "the hand-off",
  edit: "the edit in place",
  removal: "the removal",
  rollback: "the rollback",
};

export default command({
  args: "",
  slipHint: (word) =>
    word.startsWith("-")
      ? undefined
      : "undo takes back the last edit, which --dry-run shows. `pare rm` removes any fork, and `pare rollback` restores any session.",
  description:
    "Takes back pare's last edit: it removes a fork or a hand-off, and restores a session that was edited in place or\n" +
    "removed. If the session has had more work since, it asks first. Run it again for the edit before.\n" +
    "A compaction inside an agent is undone there, with /pare undo.",
  examples: ["pare undo", "pare undo --dry-run"],
  flags: { dryRun: dryRunFlag, yes: switchFlag("Do not ask, even if later work goes too", "y"), json: jsonFlag },
  async run({ dryRun, yes, json }): Promise<void> {
    const record = await run({ dryRun, force: yes }).catch(async (error) => {
      if (!(error instanceof PareError) || error.code !== "later-work") throw error;
      const trial = await run({ dryRun: true });
      printErr(describe(trial));
      requireYes("Undo it all the same?");
      return run({ force: trial.time });
    });
    printResult(record, json, () => [...describe(record), ...dryRun ? ["", "Dry run: nothing was changed."] : []]);
  },
});

function run(options: UndoOptions): Promise<UndoRecord> {
  return watched("undoing", (watch) => undo({ ...options, ...watch }));
}

function describe({ undone, time, sessions, source_session_id, risks, dry_run }: UndoRecord): string[] {
  const verbs = dry_run ? { removed: "Remove", restored: "Restore" } : { removed: "Removed", restored: "Restored" };
  const kept = risks.length ? sessions.flatMap(({ snapshot }) => snapshot ?? []) : [];
  return [
    `${dry_run ? "Would undo" : "Undid"} ${NAMES[undone]} of ${localTime(time)}:`,
    ...sessions.map(({ action, path }) => `  ${verbs[action]} ${plainLine(path)}`),
    ...dry_run ? risks.map((risk) => yellow(`But ${plainLine(risk)}.`)) : [],
    ...kept.map((snapshot) => dim(`To get back what went with it: pare rollback ${snapshot}`)),
    ...source_session_id && !dry_run && !risks.length
      ? [`Go on with: pare resume ${plainLine(source_session_id)}`]
      : [],
  ];
}
