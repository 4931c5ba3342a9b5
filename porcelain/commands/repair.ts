import { type Fault, FAULT_KINDS } from "../../plumbing/model/fault.ts";
import { pickRepairs } from "../../plumbing/pick/pick_repairs.ts";
import { checkSession } from "../../plumbing/read/check_session.ts";
import { command } from "../cli/command.ts";
import { chooseSession, loadSession } from "../cli/open_session.ts";
import { contextChange } from "../edit/before_and_after.ts";
import { explain } from "../edit/explain.ts";
import { dropThinkingFlag, editFlags, inPlaceFlag } from "../edit/flags.ts";
import { applyEdit, prepare, reportEdit } from "../edit/run_edit.ts";
import { counted } from "../output/numbers.ts";

export default command({
  args: "[SESSION]",
  description: "Mends what `fsck` finds, in a fork, and loses no text that can be kept.",
  examples: ["pare repair 1e0a84da", "pare repair 1e0a84da --drop-thinking --resume"],
  flags: { dropThinking: dropThinkingFlag, inPlace: inPlaceFlag, ...editFlags },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name);
    if (flags.explain) {
      return explain(file, { command: "pick-repairs", flags: flags.dropThinking ? ["--drop-thinking"] : [] }, flags);
    }
    const session = await loadSession(file, { quiet: true }), edits = pickRepairs(session, flags);
    const record = await applyEdit(session, prepare(session, edits), flags);
    const thinking = edits.filter(({ reason }) => reason === "thinking").length;
    await reportEdit(
      session,
      record,
      flags,
      () =>
        edits.length
          ? [
            ...remedies(checkSession(session)),
            ...thinking ? [`Removed ${counted(thinking, "block")} of thinking.`] : [],
            contextChange(record),
          ]
          : ["Nothing to repair: the session has no faults. It is unchanged."],
    );
  },
});

function remedies(faults: readonly Fault[]): string[] {
  return [...Map.groupBy(faults, ({ code }) => code)].map(([code, all]) =>
    `${code} (${counted(all.length, "time")}): ${FAULT_KINDS[code].remedy}`
  );
}
