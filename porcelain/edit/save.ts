import { hasRecallTool } from "../../plumbing/agents/shared/extension_folder.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { CompletePlan } from "../../plumbing/plan/relink.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { type WriteOptions, writePlan } from "../../plumbing/write/write_fork.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { watched } from "../cli/watched.ts";

/** Applies a plan for a command: with progress, and stopped cleanly by a signal. */
export async function save(
  session: Session,
  plan: CompletePlan,
  options: WriteOptions,
): Promise<ForkRecord> {
  const settings = await currentSettings(), recallTool = hasRecallTool(session.agent);
  const activity = options.dryRun ? "checking" : "writing";
  return await watched(
    activity,
    (watch) => writePlan(session, plan, { ...options, settings, recallTool, ...watch }),
  );
}
