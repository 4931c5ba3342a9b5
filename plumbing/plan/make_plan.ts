import { type Edit, unknownOp } from "../model/edit.ts";
import type { FaultCode } from "../model/fault.ts";
import { type Change, isChanged, isDropped, isRemoved, type Plan } from "../model/plan.ts";
import { missingStage } from "../model/selection.ts";
import { FORGOTTEN, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { targetOf } from "../read/address.ts";
import { stubText } from "./stub_text.ts";

/** Gathers edits by message. The plan has no additions yet: those are placed once every drop is known. */
export function makePlan(session: Session, edits: readonly Edit[]): Plan {
  const flat = edits.some(({ op }) => op === "flatten");
  const sequence = flat
    ? session.agent.format.flatten(session).filter(({ type }) => type !== UNREADABLE && type !== FORGOTTEN)
    : session.messages;
  const plan: Plan = { flat, sequence, changes: new Map(), folded: new Set() };
  addEdits(session, plan, edits);
  return plan;
}

const NO_BLOCKS: ReadonlyMap<number, string | null> = new Map();
const NONE: readonly never[] = [];

export function changeOf({ changes }: Plan, { index }: Message): Change {
  let change = changes.get(index);
  if (!change) {
    change = {
      dropped: false,
      blocks: NO_BLOCKS,
      before: NONE,
      after: NONE,
      parentId: undefined,
      fixes: NONE,
      unanswered: NONE,
    };
    changes.set(index, change);
  }
  return change;
}

/** Most changes drop a whole line, so a map is made only when a block needs one. */
function setBlock(change: Change, at: number, text: string | null): void {
  const own = change.blocks === NO_BLOCKS ? new Map() : change.blocks as Map<number, string | null>;
  change.blocks = own.set(at, text);
}

export function addEdits(session: Session, plan: Plan, edits: readonly Edit[]): void {
  const thinned = new Set<Message>();
  for (const edit of edits) {
    const message = targetOf(session, edit);
    if (message.type === FORGOTTEN) continue;
    addEdit(session, plan, message, edit);
    if (edit.block !== undefined && !message.fixed && !isDropped(plan, message)) thinned.add(message);
  }
  // The API refuses an empty message.
  for (const message of thinned) {
    if (message.blocks.every((_, at) => isRemoved(plan, message, at))) changeOf(plan, message).dropped = true;
  }
}

function addEdit(session: Session, plan: Plan, message: Message, edit: Edit): void {
  const at = edit.block;
  switch (edit.op) {
    case "flatten":
    case "note":
      return;
    case "relink":
      changeOf(plan, message).parentId = edit.to;
      return;
    case "mend":
      return mend(plan, message, edit.fix, at);
    case "stub":
      if (at === undefined) throw missingStage("pair-closure", `the stub at message ${message.index} names no block`);
      if (isChanged(plan, message, at)) return;
      return setBlock(
        changeOf(plan, message),
        at,
        stubText(session, { message, at, block: message.blocks[at] }, edit),
      );
    case "fold": {
      const block = message.blocks[at ?? 0];
      if (block?.kind === "call" && block.callId !== undefined) plan.folded.add(block.callId);
      return remove(plan, message, at);
    }
    case "drop":
      return remove(plan, message, at);
    default:
      throw unknownOp(edit);
  }
}

function remove(plan: Plan, message: Message, at: number | undefined): void {
  const change = changeOf(plan, message);
  if (at === undefined || (message.blocks.length === 1 && !message.fixed)) change.dropped = true;
  else setBlock(change, at, null);
}

function mend(plan: Plan, message: Message, fix: FaultCode, at: number | undefined): void {
  const change = changeOf(plan, message);
  if (!change.fixes.includes(fix)) change.fixes = [...change.fixes, fix];
  if (fix !== "unanswered-call" || at === undefined || isRemoved(plan, message, at)) return;
  const { callId } = message.blocks[at];
  if (callId !== undefined) change.unanswered = [...change.unanswered, callId];
}
