import { Changes } from "../model/changes.ts";
import { type Edit, unknownOp } from "../model/edit.ts";
import { isChanged, type Plan } from "../model/plan.ts";
import { missingStage } from "../model/selection.ts";
import { FORGOTTEN, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { targetOf } from "../read/address.ts";
import { addMends, type Mend } from "./mend.ts";
import { movedSequence } from "./moves.ts";
import { stubText } from "./stub_text.ts";

/** Gathers edits by message. The plan has no additions yet: those are placed once every drop is known. */
export function makePlan(session: Session, edits: readonly Edit[]): Plan {
  const flat = edits.some(({ op }) => op === "flatten");
  const sequence = flat
    ? session.agent.format.flatten(session).filter(({ type }) => type !== UNREADABLE && type !== FORGOTTEN)
    : session.messages;
  const plan: Plan = { flat, sequence, changes: new Changes(session.messages), folded: new Set() };
  addEdits(session, plan, edits);
  return { ...plan, sequence: movedSequence(session, plan) };
}

export function addEdits(session: Session, plan: Plan, edits: readonly Edit[]): void {
  const mends: Mend[] = [];
  for (const edit of edits) {
    const message = targetOf(session, edit);
    if (message.type === FORGOTTEN) continue;
    if (edit.op === "mend") mends.push({ message, at: edit.block, fix: edit.fix });
    else addEdit(session, plan, message, edit);
  }
  addMends(session, plan, mends);
}

function addEdit(session: Session, plan: Plan, message: Message, edit: Edit): void {
  const at = edit.block;
  switch (edit.op) {
    case "flatten":
    case "mend":
    case "note":
      return;
    case "relink":
      plan.changes.of(message).parentId = edit.to;
      return;
    case "stub":
      if (at === undefined) throw missingStage("pair-closure", `the stub at @${message.index} names no block`);
      if (isChanged(plan, message, at)) return;
      return plan.changes.setBlock(message, at, stubText(session, { message, at, block: message.blocks[at] }, edit));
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
  if (at === undefined) plan.changes.drop(message);
  else plan.changes.removeBlock(message, at);
}
