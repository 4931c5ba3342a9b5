/**
 * pare as a library: the plumbing's stages, as functions from records to records. Nothing here prints, prompts or
 * exits, and every failure that a user can act on is a `PareError`.
 *
 * Trim a session:
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const edits = relink(session, pairClosure(session, pickStale(session, { keep: 3 })));
 * const fork = await writeFork(session, edits, { dryRun: true });
 * assert(fork.context_tokens_after < fork.context_tokens_before / 2);
 * ```
 *
 * Drop its heaviest turn:
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const [heaviest] = (await lsTurns(session)).sort((a, b) => b.context_tokens - a.context_tokens);
 * const fork = await writeFork(session, relink(session, pairClosure(session, [heaviest])), { dryRun: true });
 * assert(fork.context_tokens_after <= fork.context_tokens_before - heaviest.context_tokens);
 * ```
 *
 * @module
 */

// Finding and reading
export { AGENTS } from "./plumbing/agents/mod.ts";
export { AmbiguousSessionError, type FindOptions, findSession } from "./plumbing/find/find_session.ts";
export { currentEnd } from "./plumbing/find/current_end.ts";
export { type Entry, type ListOptions, lsSessions } from "./plumbing/find/ls_sessions.ts";
export type { Match, Query } from "./plumbing/find/search/find_matches.ts";
export {
  searchContent,
  type SearchEntry,
  type SearchOptions,
  searchSessions,
} from "./plumbing/find/search/search_sessions.ts";
export { type ReadOptions, readSession } from "./plumbing/read/read_session.ts";
export { lsTurns, type TurnRecord } from "./plumbing/read/ls_turns.ts";
export { type BlockRecord, lsBlocks } from "./plumbing/read/ls_blocks.ts";
export { catMsg, type MessageRecord } from "./plumbing/read/cat_msg.ts";
export { currentBranch } from "./plumbing/read/current_branch.ts";
export { checkSession } from "./plumbing/read/check_session.ts";
export { type Breakdown, contextTokens } from "./plumbing/model/context_tokens.ts";
export { countTokens } from "./plumbing/tokens/count_tokens.ts";

// Planning and writing
export { pickStale, type TrimOptions } from "./plumbing/pick/stale/pick_stale.ts";
export { BudgetError } from "./plumbing/pick/stale/fit_budget.ts";
export { pickRepairs, type RepairOptions } from "./plumbing/pick/pick_repairs.ts";
export { type Suggestion, suggestions } from "./plumbing/pick/suggest/suggestions.ts";
export { type ClosureOptions, pairClosure } from "./plumbing/plan/pair_closure.ts";
export { relink } from "./plumbing/plan/relink.ts";
export { writeFork, type WriteOptions } from "./plumbing/write/write_fork.ts";
export { catHistory, type HistoryOptions, type HistoryRecord, type Tally } from "./plumbing/compact/cat_history.ts";
export { type HandoffOptions, type HandoffRecord, writeHandoff } from "./plumbing/handoff/write_handoff.ts";

// Afterwards
export { recall, type RecalledBlock, type RecallRecord } from "./plumbing/recall/recall.ts";
export { type RangeRecord, recallReference, type StepRecord } from "./plumbing/recall/recall_reference.ts";
export { searchArchived } from "./plumbing/recall/search_archived.ts";
export { findFolded, type FindRecord, type FoldedMatch } from "./plumbing/recall/find_folded.ts";
export { diffSessions, type Loss, type SessionDiff } from "./plumbing/read/diff_sessions.ts";
export { rollback, type RollbackOptions, type RollbackRecord } from "./plumbing/archive/rollback.ts";
export { undo, type UndoneSession, type UndoOptions, type UndoRecord } from "./plumbing/archive/undo.ts";
export { type PurgedSource, rm, type RmOptions, type RmRecord } from "./plumbing/archive/rm.ts";
export { gc, type GcOptions, type GcRecord, type Holding, type MovedSource } from "./plumbing/archive/gc.ts";
export { type Moment, wholeConversation } from "./plumbing/recall/whole_conversation.ts";

// Secrets
export { redact, type RedactOptions, type RedactRecord } from "./plumbing/redact/redact.ts";
export { type ScanOptions, scanSecrets, type Suspect } from "./plumbing/redact/scan_secrets.ts";
export type { FileRecord } from "./plumbing/redact/search_files.ts";
export { secretsIn } from "./plumbing/secrets/secrets_in.ts";
export type { Span } from "./plumbing/secrets/spans.ts";

// The model
export { PareError } from "./plumbing/errors.ts";
export type { Agent } from "./plumbing/model/agent.ts";
export type { Edit, LogSize, Operation, Stage, StubSize } from "./plumbing/model/edit.ts";
export { type Fault, FAULT_KINDS, type FaultCode, type Severity } from "./plumbing/model/fault.ts";
export type { ForkRecord } from "./plumbing/write/fork_record.ts";
export { type Block, BLOCK_KINDS, type BlockKind, type BlockTraits } from "./plumbing/model/block.ts";
export type { About, Description, Message, Place, Role, Session, SessionFile, Turn } from "./plumbing/model/session.ts";
export type { Selection } from "./plumbing/model/selection.ts";

// What the options and records above are made of
export type { Finding } from "./plumbing/find/search/evidence.ts";
export type { FolderSettings, LeftText, StepFile } from "./plumbing/model/store.ts";
export type { Oversight } from "./plumbing/find/listing/share_work.ts";
export type { Project } from "./plumbing/find/listing/find_project.ts";
export type { OnUnreadable, StampedFile } from "./plumbing/find/listing/stamp_files.ts";
export type { IndexOptions } from "./plumbing/read/index_session.ts";
export type { KeepOptions } from "./plumbing/pick/stale/find_cuts.ts";
export type { Trigger, TriggerId } from "./plumbing/pick/suggest/triggers.ts";
export type { Json } from "./plumbing/jsonl/json.ts";
export type { SourceOptions } from "./plumbing/archive/find_sources.ts";
export type { MatchedLine } from "./plumbing/recall/matching_lines.ts";
export type { Watch } from "./plumbing/storage/watch.ts";
export type { RemovedSession } from "./plumbing/archive/remove_session.ts";
export type { TraceOptions } from "./plumbing/redact/traced_files.ts";
export type { RecalledFile } from "./plumbing/recall/step_files.ts";
