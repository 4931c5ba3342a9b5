import { shellCommand } from "../agents/shell_command.ts";
import { PareError } from "../errors.ts";
import { type BuiltFork, ForkBuilder } from "../fork/build_fork.ts";
import { verifyFork } from "../fork/verify_fork.ts";
import { breakdownOf, totalOf } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import type { Fault } from "../model/fault.ts";
import type { Fork } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { checkPlan } from "../plan/check_plan.ts";
import type { CompletePlan } from "../plan/relink.ts";
import { basename } from "../storage/paths.ts";
import { heed, type Watch } from "../storage/watch.ts";
import { checkDestination, destinationOf, writeDestination } from "./destination.ts";
import { damageWarnings, type ForkRecord, indicesOf, unchangedRecord } from "./fork_record.ts";
import { forkTitle } from "./fork_title.ts";
import { Leftovers } from "./leftovers.ts";

/** Where and how a fork is written. Progress is in the source's bytes, and a signal leaves nothing behind. */
export interface WriteOptions extends Watch {
  /** Check everything and write nothing. The id, path and command are a preview. */
  readonly dryRun?: boolean;
  /** The fork's id, in its agent's form. For most that is a UUID. */
  readonly id?: string;
  /** Write here instead of where the agent looks, and without side files. */
  readonly output?: string;
  /** Replace the source, after a snapshot. */
  readonly inPlace?: boolean;
  /** Where the agents' folders are. The sources of an older fork's references are looked for there. */
  readonly settings?: FolderSettings;
  /** The agent has pare's recall tool, so logs call that in place of the shell. */
  readonly recallTool?: boolean;
}

/** The writer lets signals in after this many of the source's bytes. */
const PAUSE_BYTES = 1 << 24;

/**
 * Applies a complete plan. It refuses an empty one, one that is about another session or an earlier state of this one,
 * one that lacks a stage, and one whose fork would have no conversation or a fault that the source lacks. The fork
 * appears whole or not at all, and replaces nothing unless `inPlace` says so.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { pairClosure, pickStale, readSession, relink } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const edits = relink(session, pairClosure(session, pickStale(session)));
 * const fork = await writeFork(session, edits, { dryRun: true });
 * assert(fork.context_tokens_after < fork.context_tokens_before);
 * ```
 */
export async function writeFork(
  session: Session,
  edits: readonly Edit[],
  options: WriteOptions = {},
): Promise<ForkRecord> {
  return await writePlan(session, checkPlan(session, edits), options);
}

/** The stages need not run again on a plan that `completePlan` made. Its fork is checked all the same. */
export async function writePlan(
  session: Session,
  { edits, plan }: CompletePlan,
  options: WriteOptions,
): Promise<ForkRecord> {
  const { agent } = session, { dryRun = false } = options;
  const fork = { ...identityOf(session, { edits, plan }, options), recallTool: options.recallTool };
  const destination = destinationOf(session, plan, fork, options.output);
  const leftovers = Leftovers.of(session, plan, edits);
  await checkDestination(destination);
  let built!: BuiltFork, inherited!: Fault[];
  const fill = async (write?: (line: string | Uint8Array) => void): Promise<void> => {
    const builder = new ForkBuilder(session, plan, fork, (line, origin, original) => {
      write?.(line);
      leftovers?.seeLine(original ?? line, origin);
    });
    built = await buildWithPauses(builder, options);
    inherited = verifyFork(session, plan, built);
  };
  if (dryRun) await fill();
  const written = dryRun ? undefined : await writeDestination({ source: session, plan }, destination, fill, options);
  leftovers?.seeSideFiles(fork.inPlace ? agent.store.sideFiles?.(session, plan, fork) : destination.sideFiles);
  const launch = agent.client.resume(destination.path, fork.id), after = breakdownOf(session, built.session.thread);
  const selection = indicesOf(session, plan, edits);
  const idle = selection.after_auto_pair.length > 0 && !plan.flat && edits.every(({ op }) => op !== "mend") &&
    selection.after_auto_pair.every((index) => !session.messages[index].live);
  const before = unchangedRecord(session, dryRun);
  return {
    ...before,
    ...selection,
    new_session_id: fork.id,
    new_path: destination.path,
    resume_command: launch && shellCommand(launch),
    parent_uuid_relinked:
      built.origins.filter((origin, index) => origin && origin.parentId !== built.session.messages[index].parentId)
        .length,
    total_messages_after: built.origins.filter((origin, at) => origin && origin !== built.origins[at - 1]).length,
    context_tokens_after: totalOf(after),
    context_by_kind_after: after,
    snapshot: written?.snapshot ?? null,
    archived: written?.archived ?? false,
    saved: !dryRun,
    warnings: [
      ...damageWarnings(session, plan, inherited),
      ...idle && totalOf(after) >= before.context_tokens_before
        ? ["the selection is not live: it was compacted or rewound, or is never sent, so removing it saves no context"]
        : [],
      ...leftovers?.warnings(fork.inPlace) ?? [],
      ...destination.warnings ?? [],
      ...written?.warnings ?? [],
      ...launch || !agent.client.forkNote ? [] : [agent.client.forkNote],
    ],
  };
}

function identityOf(
  session: Session,
  planned: Omit<CompletePlan, "added">,
  { id, output, inPlace = false }: WriteOptions,
): Fork {
  const { ids } = session.agent.store, given = id === undefined ? undefined : ids.parse(id);
  if (id !== undefined && !given) throw new PareError("usage", `the id "${id}" is not ${ids.form}`);
  if (id?.toLowerCase() === session.id.toLowerCase()) {
    throw new PareError("usage", "a fork cannot have its source's id");
  }
  if (inPlace && (id ?? output) !== undefined) {
    throw new PareError("usage", "an edit in place keeps the session's id and path");
  }
  // The agent takes a session's id from its file name.
  const named = ids.parse(basename(output ?? "", ".jsonl"));
  const chosen = inPlace ? session.id : given ?? named ?? ids.create();
  return { id: chosen, time: new Date().toISOString(), title: forkTitle(session, planned, chosen, inPlace), inPlace };
}

async function buildWithPauses(builder: ForkBuilder, { signal, onProgress }: WriteOptions): Promise<BuiltFork> {
  let pausedAt = 0;
  for (const message of builder.plan.sequence) {
    builder.add(message);
    if (message.offset - pausedAt < PAUSE_BYTES) continue;
    pausedAt = message.offset;
    onProgress?.(pausedAt, builder.source.source.size);
    await heed(signal);
  }
  return builder.finish();
}
