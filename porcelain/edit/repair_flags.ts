import type { RepairOptions } from "../../plumbing/pick/pick_repairs.ts";
import { type Flag, switchFlag } from "../cli/command.ts";

/** The flags that `repair` shares with `pick-repairs`. */
export const repairFlags: Record<keyof RepairOptions, Flag<boolean>> = {
  dropThinking: switchFlag("Also remove all reasoning, to resume under another account"),
  warnings: switchFlag("Also mend faults that do not keep the agent from resuming"),
};

export function repairWords({ dropThinking, warnings }: RepairOptions): string[] {
  return [...dropThinking ? ["--drop-thinking"] : [], ...warnings ? ["--warnings"] : []];
}
