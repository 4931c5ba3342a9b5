import { dropOutdatedStates } from "../log/state/state.ts";
import { DROP, type Edit, editOf } from "../model/edit.ts";
import { assistantOpener } from "../model/format.ts";
import { hasFix, isDropped, type Plan } from "../model/plan.ts";
import { type Message, type Session, UNREADABLE } from "../model/session.ts";
import { addEdits, makePlan, moveRelinks } from "./make_plan.ts";
import { staleThinking } from "./stale_thinking.ts";

/**
 * The same edits, followed by the repairs that the agent needs in order to resume the result.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { pairClosure, readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const edits = relink(session, pairClosure(session, [0]));
 * assert(edits.some((edit) => edit.op === "relink" && edit.to === null));
 * ```
 */
export function relink(session: Session, edits: readonly Edit[]): Edit[] {
  return edits.length ? [...withRepairs(session, edits).edits] : [];
}

/** Complete edits, with their plan. */
export interface CompletePlan {
  /** Those that were given, and then the repairs. */
  readonly edits: readonly Edit[];
  readonly plan: Plan;
}

/** The edits with their repairs, and a plan that lacks only what is to be added. */
export function withRepairs(session: Session, edits: readonly Edit[]): CompletePlan {
  const { format } = session.agent, plan = makePlan(session, edits), added: Edit[] = [];
  // Each kind of repair sees what those before it have added.
  const add = (repairs: readonly Edit[] = []): void => {
    addEdits(session, plan, repairs);
    for (const repair of repairs) added.push(Object.assign(repair, { added_by: "relink" as const }));
  };
  dropOutdatedStates(session, plan, edits);
  add(dropsOf(session, plan, plan.sequence.filter(({ type }) => type === UNREADABLE), "unreadable"));
  // The API has not seen the fork, so what it said of the source must not stand as its last word.
  const refusals = session.linkFaults.filter(({ code }) => code === "refused");
  add(dropsOf(session, plan, refusals.map(({ index }) => session.messages[index]), "bookkeeping"));
  add(staleThinking(session, plan, edits));
  add(format.repairs?.(session, plan));
  const opening = lostOpening(session, plan);
  if (opening.length && !opensWithLog(session, plan, edits)) add(opening);
  if (!plan.flat) add(format.relinks?.(session, plan));
  if (!plan.flat) add(moveRelinks(session, plan));
  return { edits: edits.concat(added), plan };
}

/** The drops of those messages that the plan still has. */
function dropsOf(session: Session, plan: Plan, messages: readonly Message[], reason: string): Edit[] {
  const staying = messages.filter((message) => !isDropped(plan, message));
  return staying.map((message) => editOf(session, message, DROP, reason));
}

/** The mend for a conversation that the plan would leave to start with the assistant. */
function lostOpening(session: Session, plan: Plan): Edit[] {
  const { agent: { format }, thread } = session;
  const opener = assistantOpener(format, thread.filter((message) => !isDropped(plan, message)));
  if (!opener || opener === assistantOpener(format, thread)) return [];
  if (hasFix(plan, opener, "assistant-first")) return [];
  return [editOf(session, opener, { op: "mend", fix: "assistant-first" }, "bookkeeping")];
}

/** Whether the first prompt is folded, where the API wants the user to speak before a log's call. */
export function opensWithLog(
  { agent: { format }, messages, thread }: Session,
  plan: Plan,
  edits: readonly Edit[],
): boolean {
  const folded = edits.filter(({ op, index, block = 0 }) =>
    op === "fold" && messages[index].blocks[block]?.kind === "prompt"
  );
  if (!folded.length) return false;
  const indices = new Set(folded.map(({ index }) => index));
  const sent = thread.flatMap((message): Message[] => {
    if (!isDropped(plan, message)) return [message];
    return indices.has(message.index) ? [{ ...message, role: "assistant" }] : [];
  });
  return indices.has(assistantOpener(format, sent)?.index ?? -1);
}
