import { hasRecallTool } from "../../plumbing/agents/shared/extension_folder.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { CompletePlan } from "../../plumbing/plan/relink.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { writeFork, type WriteOptions } from "../../plumbing/write/write_fork.ts";
import { currentSettings } from "../cli/open_session.ts";
import { Progress } from "../output/progress.ts";

const SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs work that writes files, so that a signal stops it at a point where it can clean up. */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = (): void => controller.abort(new PareError("interrupted", "interrupted: nothing was written"));
  for (const signal of SIGNALS) Deno.addSignalListener(signal, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) Deno.removeSignalListener(signal, stop);
  }
}

/** Applies a plan for a command: with progress, and stopped cleanly by a signal. */
export async function save(
  session: Session,
  planned: readonly Edit[] | CompletePlan,
  options: WriteOptions,
): Promise<ForkRecord> {
  using progress = new Progress(options.dryRun ? "checking" : "writing");
  const onProgress = (done: number, total: number): void => progress.show(done, total);
  const settings = await currentSettings(), recallTool = hasRecallTool(session.agent);
  return await interruptibly((signal) =>
    writeFork(session, planned, { ...options, settings, recallTool, signal, onProgress })
  );
}
