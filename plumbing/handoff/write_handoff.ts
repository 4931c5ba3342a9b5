import { AGENTS } from "../agents/mod.ts";
import { shellCommand } from "../agents/shell_command.ts";
import { PareError } from "../errors.ts";
import { isLog } from "../log/find_logs.ts";
import type { Agent } from "../model/agent.ts";
import { blockText } from "../model/bodies.ts";
import { type Breakdown, breakdownOf, totalOf } from "../model/context_tokens.ts";
import type { Edit } from "../model/edit.ts";
import { folderOf } from "../model/listing.ts";
import type { NewSession } from "../model/plan.ts";
import type { Selection } from "../model/selection.ts";
import type { Session } from "../model/session.ts";
import { resultOf, threadSteps } from "../model/steps.ts";
import { BudgetError, fitBudget } from "../pick/stale/fit_budget.ts";
import { pickStale, type TrimOptions } from "../pick/stale/pick_stale.ts";
import { completePlan } from "../plan/complete_plan.ts";
import { makePlan } from "../plan/make_plan.ts";
import { pairClosure } from "../plan/pair_closure.ts";
import { absolute, exists } from "../storage/paths.ts";
import { writeDestination } from "../write/destination.ts";
import { unreadableWarnings } from "../write/fork_record.ts";
import { handoffTitle } from "../write/fork_title.ts";
import type { WriteOptions } from "../write/write_fork.ts";
import { type Carried, carriedWork, hasSealedSummary, isCarried, sealedHistory } from "./carried_work.ts";
import { type Draft, draftOf, type Move, splitStep, verifyDraft } from "./draft.ts";

/** Which agent takes the session over, and how much it is given. */
export interface HandoffOptions extends TrimOptions, Pick<WriteOptions, "dryRun" | "settings" | "signal"> {
  /** The name of the agent that goes on with the work. */
  readonly to: string;
}

/** What a hand-off did, or would do. Fields that an edit's record has too mean the same. */
export type HandoffRecord = {
  readonly path: string;
  readonly session_id: string;
  readonly source_path: string;
  readonly agent: string;
  readonly new_agent: string;
  readonly new_session_id: string;
  readonly new_path: string;
  /** The folder in which the new session is listed and resumed. */
  readonly cwd: string;
  readonly resume_command: string | null;
  /** How many of each the new session has. */
  readonly prompts: number;
  readonly answers: number;
  readonly steps: number;
  readonly context_tokens_before: number;
  readonly context_tokens_after: number;
  readonly context_by_kind_before: Breakdown;
  readonly context_by_kind_after: Breakdown;
  readonly dry_run: boolean;
  readonly saved: boolean;
  readonly warnings: readonly string[];
};

/** The agents that can go on with another's work. */
export const HANDOFF_TARGETS: readonly Agent[] = AGENTS.filter(({ format, store }) => format.assemble && store.newPath);

/**
 * Writes what a trim leaves of a session as a new session of another agent, in the same folder. It appears whole or not
 * at all.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const record = await writeHandoff(session, { to: "codex", dryRun: true });
 * assert.equal(record.prompts, session.turns.length);
 * ```
 */
export async function writeHandoff(source: Session, options: HandoffOptions): Promise<HandoffRecord> {
  const { dryRun = false, settings = {} } = options, agent = targetOf(source, options.to);
  const identity = identityOf(source, agent), path = agent.store.newPath!(identity, settings);
  const { draft, history } = bestDraft({ source, agent, path, identity }, options, sealedHistory(source));
  verifyDraft(draft);
  const destination = { agent, path, id: identity.id, manifest: agent.store.manifest?.(path, identity, identity) };
  const written = dryRun
    ? undefined
    : await writeDestination({ source }, destination, (add) => draft.lines.forEach(add), options);
  const count = (kind: string): number => draft.work.filter((addition) => addition.kind === kind).length;
  const before = breakdownOf(source, source.thread), after = breakdownOf(draft.session, draft.session.thread);
  const launch = agent.client.resume(path, identity.id);
  return {
    path: source.path,
    session_id: source.id,
    source_path: source.path,
    agent: source.agent.name,
    new_agent: agent.name,
    new_session_id: identity.id,
    new_path: path,
    cwd: identity.cwd,
    resume_command: launch && shellCommand(launch),
    prompts: count("prompt"),
    answers: count("answer"),
    steps: count("step"),
    context_tokens_before: totalOf(before),
    context_tokens_after: totalOf(after),
    context_by_kind_before: before,
    context_by_kind_after: after,
    dry_run: dryRun,
    saved: !dryRun,
    warnings: [...warningsOf(source, identity, history), ...written?.warnings ?? []],
  };
}

/** A trim leaves fresh logs as they are. Those that the other agent would cut are written again, in parts. */
function foldsOfLongLogs(source: Session, longest: number = Infinity): Selection[] {
  const results = threadSteps(source).filter(isLog).map((step) => resultOf(step)!);
  return results.filter((result) => Buffer.byteLength(blockText(source, result)) > longest)
    .map(({ message, at }) => ({ op: "fold", index: message.index, block: at }));
}

/** The history behind an encrypted summary is carried if the budget has room for it. */
function bestDraft(move: Move, options: TrimOptions, history: Carried[]): { draft: Draft; history: Carried[] } {
  const { source, agent } = move;
  const { longestResult } = agent.format, longLogs = foldsOfLongLogs(source, longestResult);
  const build = (edits: readonly Edit[]): Draft => {
    const { plan } = completePlan(source, pairClosure(source, [...edits, ...longLogs]), agent);
    const work = carriedWork(source, plan, history).flatMap((addition) => splitStep(addition, longestResult));
    return draftOf(move, work);
  };
  const { budget } = options;
  if (budget === undefined) return { draft: build(pickStale(source, options)), history };
  const reader = { rates: draftOf(move, [{ kind: "answer", text: "" }]).session.rates, gets: isCarried };
  try {
    const draft = fitBudget(source, { ...options, budget, fill: budget, leaving: ["answer"], reader }, build);
    return { draft, history };
  } catch (error) {
    if (error instanceof BudgetError && history.length) return bestDraft(move, options, []);
    throw error;
  }
}

function targetOf(source: Session, name: string): Agent {
  const agent = HANDOFF_TARGETS.find((candidate) => candidate.name === name);
  if (!agent) {
    const names = HANDOFF_TARGETS.map((candidate) => candidate.name).join(", ");
    throw new PareError("usage", `"${name}" is no agent that can resume a session from pare`, `Choose from ${names}.`);
  }
  if (agent !== source.agent) return agent;
  throw new PareError("usage", `the session is ${agent.label}'s already`, "`pare trim` makes a smaller fork of it.");
}

/** Clients refuse to resume a session whose folder is gone, so such a one moves to the current folder. */
function identityOf(source: Session, agent: Agent): NewSession {
  const id = agent.store.ids.create(), folder = folderOf(source);
  return {
    id,
    time: new Date().toISOString(),
    title: handoffTitle(source, makePlan(source, []), id),
    inPlace: false,
    cwd: folder !== undefined && exists(folder) ? folder : absolute("."),
    branch: source.about.branch,
    origin: source.id,
  };
}

function warningsOf(source: Session, { cwd }: NewSession, history: readonly Carried[]): string[] {
  const folder = folderOf(source), warnings = unreadableWarnings(source);
  if (folder !== cwd) {
    const cause = folder === undefined ? "the session names no folder" : `the session's folder ${folder} is not here`;
    warnings.push(`${cause}, so the new one belongs to ${cwd}`);
  }
  if (!history.length && source.thread.some(hasSealedSummary)) {
    warnings.push(`the summary of the compacted history is encrypted for ${source.agent.label}, and stays behind`);
  }
  return warnings;
}
