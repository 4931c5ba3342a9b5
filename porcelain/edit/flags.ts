import type { RepairOptions } from "../../plumbing/pick/pick_repairs.ts";
import { type Flag, type Flags, jsonFlag, switchFlag } from "../cli/command.ts";
import { sessionFlags } from "../cli/open_session.ts";

export const dryRunFlag: Flag<boolean> = switchFlag("Show what would happen, and write nothing", "n");
export const inPlaceFlag: Flag<boolean> = switchFlag("Replace the session instead of forking it, after a snapshot");

/** The flags of every editing command. All but `delete` add `inPlace`. */
export const editFlags = {
  dryRun: dryRunFlag,
  json: jsonFlag,
  explain: switchFlag("Print the plumbing pipeline that does the same, and stop"),
  resume: switchFlag("Start the agent on the result"),
  ...sessionFlags,
};

export type EditFlags = Partial<Flags<typeof editFlags>> & { readonly inPlace?: boolean };

/** The flags that `repair` shares with `pick-repairs`. */
export const repairFlags: Record<keyof RepairOptions, Flag<boolean>> = {
  dropThinking: switchFlag("Also remove all reasoning, to resume under another account"),
  warnings: switchFlag("Also mend faults that do not keep the agent from resuming"),
};

export function repairWords({ dropThinking, warnings }: RepairOptions): string[] {
  return [...dropThinking ? ["--drop-thinking"] : [], ...warnings ? ["--warnings"] : []];
}
