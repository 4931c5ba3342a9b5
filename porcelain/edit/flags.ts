import type { RepairOptions } from "../../plumbing/pick/pick_repairs.ts";
import type { TrimOptions } from "../../plumbing/pick/stale/pick_stale.ts";
import { parseTokenAmount } from "../../plumbing/settings/parse_token_amount.ts";
import { sessionFlags } from "../cli/choose_session.ts";
import { countFlag, type Flag, type Flags, jsonFlag, listFlag, parsedFlag, switchFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";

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

/** The flags that `trim` and `pick-stale` share. */
export const trimFlags = {
  budget: parsedFlag("TOKENS", "Keep as much as fits in this context, such as 50k", parseTokenAmount),
  keep: countFlag("Keep the latest N steps word for word (default: 1 to 5, by size)"),
  keepTool: listFlag("NAME", "Keep every step of this tool (repeatable)"),
  noIndex: switchFlag("Write logs as bare lists, with nothing from the folded output"),
};

/** The flags laid over the settings. */
export async function trimOptions(flags: Partial<Flags<typeof trimFlags>>): Promise<TrimOptions> {
  const { trim } = await currentSettings();
  return {
    budget: flags.budget ?? trim.budget,
    keep: flags.keep ?? trim.keep,
    keepTools: flags.keepTool?.flatMap((names) => names.split(",")) ?? trim.keepTools,
    nameIndex: !flags.noIndex,
  };
}

/** The flags that give these options. */
export function trimWords({ budget, keep, keepTools = [], nameIndex }: TrimOptions): string[] {
  return [
    ...budget === undefined ? [] : ["--budget", String(budget)],
    ...keep === undefined ? [] : ["--keep", String(keep)],
    ...keepTools.flatMap((name) => ["--keep-tool", name]),
    ...nameIndex === false ? ["--no-index"] : [],
  ];
}
