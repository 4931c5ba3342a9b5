import { basename } from "pathe";
import { shellCommand } from "../agents/shell_command.ts";
import { PareError } from "../errors.ts";
import type { FolderSettings, Fork } from "../model/agent.ts";
import { readBytes } from "../model/bodies.ts";
import { breakdownOf, totalOf } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import type { Fault } from "../model/fault.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { addNotes } from "../plan/add_notes.ts";
import { trustedPlan } from "../plan/check_plan.ts";
import type { CompletePlan } from "../plan/relink.ts";
import type { AtomicFile } from "../storage/atomic_file.ts";
import { exists } from "../storage/paths.ts";
import { checkDestination, destinationOf, writeDestination } from "./destination.ts";
import { type BuiltFork, ForkBuilder, originOf } from "./fork_builder.ts";
import { type ForkRecord, selectionOf, unchangedRecord } from "./fork_record.ts";
import { forkTitle } from "./fork_title.ts";
import { damageWarnings } from "./fork_warnings.ts";
import { Leftovers } from "./leftovers.ts";
import { verifyFork } from "./verify_fork.ts";

export interface WriteOptions {
  /** Check everything and write nothing. The id, path and command are a preview. */
  readonly dryRun?: boolean;
  /** The fork's id, a UUID. */
  readonly id?: string;
  /** Write here instead of where the agent looks, and without side files. */
  readonly output?: string;
  /** Replace the source, after a snapshot. */
  readonly inPlace?: boolean;
  /** Where the agents' folders are. A fork of a session elsewhere is logged, so that `recall` finds its source. */
  readonly settings?: FolderSettings;
  /** Stops the writing, and leaves nothing behind. */
  readonly signal?: AbortSignal;
  /** Called now and then with how far the writing has come, in the source's bytes. */
  readonly onProgress?: (done: number, total: number) => void;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** The writer lets signals and timers in after this many of the source's bytes. */
const BREATH_BYTES = 1 << 24;
const LARGEST_SIDE_FILE = 1 << 24;
const NEWLINE = new Uint8Array([10]);

/**
 * Applies a complete plan. It refuses an empty one, one that is about another session or an earlier state of this one,
 * one that lacks a stage, and one whose fork would have no conversation or a fault that the source lacks. The fork
 * appears whole or not at all, and replaces nothing unless `inPlace` says so.
 */
export async function writeFork(
  session: Session,
  edits: readonly Edit[],
  options: WriteOptions = {},
): Promise<ForkRecord> {
  return await writePlan(session, trustedPlan(session, edits), options);
}

/** `writeFork` for a plan that the earlier stages have just made in this process. The fork is checked all the same. */
export async function writePlan(
  session: Session,
  { edits, plan }: CompletePlan,
  options: WriteOptions,
): Promise<ForkRecord> {
  const { agent } = session, { dryRun = false } = options;
  addNotes(session, plan, edits);
  const fork = identityOf(session, plan, options), destination = destinationOf(session, plan, fork, options);
  const builder = new ForkBuilder(session, plan, fork), leftovers = new Leftovers(session, edits);
  await checkDestination(destination);
  let built!: BuiltFork, inherited!: Fault[];
  const fill = async (file?: AtomicFile): Promise<void> => {
    await pour(builder, leftovers, file, options);
    built = builder.finish();
    inherited = verifyFork(session, plan, built);
    file?.sync();
    if (session.source.size > BREATH_BYTES) await breathe(options.signal);
  };
  const snapshot = dryRun ? (await fill(), null) : await writeDestination(session, destination, fill, options);
  if (leftovers.watching) {
    for (const { from, to } of destination.sideFiles) {
      if (exists(from) && Deno.statSync(from).size <= LARGEST_SIDE_FILE) {
        leftovers.see(Deno.readTextFileSync(from), () => `the side file ${to}`);
      }
    }
  }
  const launch = agent.resume(destination.path, fork.id), after = breakdownOf(session, built.session.thread);
  const selection = selectionOf(session, plan, edits);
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
    snapshot,
    saved: !dryRun,
    warnings: [
      ...damageWarnings(session, plan, inherited),
      ...idle && totalOf(after) >= before.context_tokens_before
        ? ["the selection is not live, so removing it saves no context"]
        : [],
      ...leftovers.warnings(),
      ...destination.warnings,
      ...launch || !agent.forkNote ? [] : [agent.forkNote],
    ],
  };
}

function identityOf(session: Session, plan: Plan, { id, output, inPlace = false }: WriteOptions): Fork {
  if (id !== undefined && !UUID.test(id)) throw new PareError("usage", `the id "${id}" is not a UUID`);
  if (id?.toLowerCase() === session.id.toLowerCase()) {
    throw new PareError("usage", "a fork cannot have its source's id");
  }
  if (inPlace && (id ?? output) !== undefined) {
    throw new PareError("usage", "an edit in place keeps the session's id and path");
  }
  // The agent takes a session's id from its file name.
  const named = [basename(output ?? "", ".jsonl")].find((name) => UUID.test(name));
  const chosen = inPlace ? session.id : (id ?? named ?? crypto.randomUUID()).toLowerCase();
  return { id: chosen, time: new Date().toISOString(), title: forkTitle(session, plan, chosen, inPlace), inPlace };
}

/** Produces every line of the fork. Bodies are read only if there is a file to write or something to watch for. */
async function pour(
  builder: ForkBuilder,
  leftovers: Leftovers,
  file: AtomicFile | undefined,
  options: WriteOptions,
): Promise<void> {
  let breathed = 0;
  for (const line of builder.lines()) {
    const origin = originOf(line);
    if (file && "kept" in line && !line.patch && !leftovers.watching) file.write(readBytes(builder.source, line.kept));
    else if (file || leftovers.watching) {
      const text = builder.textOf(line);
      if (leftovers.watching) leftovers.seeLine(text, origin);
      file?.writeText(text);
    }
    file?.write(NEWLINE);
    if (!origin || origin.offset - breathed < BREATH_BYTES) continue;
    options.onProgress?.(breathed = origin.offset, builder.source.source.size);
    await breathe(options.signal);
  }
}

async function breathe(signal: AbortSignal | undefined): Promise<void> {
  if (signal) await new Promise((resolve) => setTimeout(resolve));
  signal?.throwIfAborted();
}
