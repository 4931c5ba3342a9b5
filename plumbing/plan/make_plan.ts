import { Changes } from "../model/changes.ts";
import { type Edit, relinkTo, unknownOp } from "../model/edit.ts";
import { isChanged, isDropped, type Plan, plannedParent } from "../model/plan.ts";
import { missingStage } from "../model/selection.ts";
import { FORGOTTEN, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { targetOf } from "../read/address.ts";
import { addMends } from "./mend.ts";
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
  for (const edit of edits) {
    const message = targetOf(session, edit);
    if (message.type !== FORGOTTEN) addEdit(session, plan, message, edit);
  }
  addMends(session, plan, edits);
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
    case "fold":
    case "drop": {
      const { kind, callId } = message.blocks[at ?? 0] ?? {};
      if (edit.op === "fold" && kind === "call" && callId !== undefined) plan.folded.add(callId);
      return at === undefined ? plan.changes.drop(message) : plan.changes.removeBlock(message, at);
    }
    default:
      throw unknownOp(edit);
  }
}

/** The messages that move, in file order, by the one that they are to follow. */
function movesOf({ messages }: Session, plan: Plan): Map<Message, Message[]> {
  const moves = new Map<Message, Message[]>();
  for (const index of plan.changes.keys()) {
    const { movedAfter, dropped } = plan.changes.get(index)!;
    if (movedAfter === undefined || dropped || isDropped(plan, messages[movedAfter])) continue;
    moves.getOrInsert(messages[movedAfter], []).push(messages[index]);
  }
  return moves;
}

/** The plan's sequence once its moves are made. */
function movedSequence(session: Session, plan: Plan): readonly Message[] {
  const moves = movesOf(session, plan);
  if (!moves.size) return plan.sequence;
  const moving = new Set([...moves.values()].flat());
  return plan.sequence.flatMap((message) => moving.has(message) ? [] : [message, ...moves.get(message) ?? []]);
}

/** For a plan with all its other relinks: those that take each moved message out of its chain and put it after its host. */
export function moveRelinks(session: Session, plan: Plan): Edit[] {
  const moves = movesOf(session, plan);
  if (!moves.size) return [];
  const planned = (message: Message): string | null => plannedParent(plan, message);
  const staying = plan.sequence.filter((message) => !isDropped(plan, message));
  const parents = new Map(staying.map((message) => [message, planned(message)]));
  const children = Map.groupBy(staying, planned);
  const childrenOf = (id: string | null): Message[] =>
    [...new Set(children.get(id))].filter((child) => parents.get(child) === id);
  const setParent = (message: Message, id: string | null): void => {
    parents.set(message, id);
    children.getOrInsert(id, []).push(message);
  };
  for (const [host, own] of [...moves].reverse()) {
    // A plan that has been through this stage has each host's messages in a row behind it.
    const isMade = own.every((moved, at) => planned(moved) === (own[at - 1] ?? host).id);
    if (isMade || host.id === null) continue;
    for (const moved of own.toReversed()) {
      if (moved.id === null) continue;
      for (const child of childrenOf(moved.id)) setParent(child, parents.get(moved) ?? null);
      for (const child of childrenOf(host.id)) setParent(child, moved.id);
      setParent(moved, host.id);
    }
  }
  return staying.filter((message) => parents.get(message) !== planned(message)).map((message) =>
    relinkTo(session, message, parents.get(message) ?? null)
  );
}
