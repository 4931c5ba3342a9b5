import { type Edit, relinkTo } from "../model/edit.ts";
import { isDropped, type Plan, plannedParent } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";

/** A message that moves, and the one that it is to follow. */
interface Move {
  readonly moved: Message;
  readonly host: Message;
}

/** In file order. */
function movesOf({ messages }: Session, plan: Plan): Move[] {
  const moves: Move[] = [];
  for (const index of plan.changes.keys()) {
    const { movedAfter, dropped } = plan.changes.get(index)!;
    if (movedAfter === undefined || dropped || isDropped(plan, messages[movedAfter])) continue;
    moves.push({ moved: messages[index], host: messages[movedAfter] });
  }
  return moves;
}

/** The plan's sequence once its moves are made. */
export function movedSequence(session: Session, plan: Plan): readonly Message[] {
  const moves = movesOf(session, plan);
  if (!moves.length) return plan.sequence;
  const moving = new Set(moves.map(({ moved }) => moved)), byHost = Map.groupBy(moves, ({ host }) => host);
  return plan.sequence.filter((message) => !moving.has(message))
    .flatMap((message) => [message, ...byHost.get(message)?.map(({ moved }) => moved) ?? []]);
}

/** For a plan with all its other relinks: those that take each moved message out of its chain and put it after its host. */
export function moveRelinks(session: Session, plan: Plan): Edit[] {
  const moves = movesOf(session, plan);
  if (!moves.length) return [];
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
  // A plan that has been through this stage has each host's messages in a row behind it.
  const unmade = [...Map.groupBy(moves, ({ host }) => host)].filter(([host, own]) =>
    own.some(({ moved }, at) => planned(moved) !== (own[at - 1]?.moved ?? host).id)
  );
  for (const { moved, host } of unmade.flatMap(([, own]) => own).toReversed()) {
    if (moved.id === null || host.id === null) continue;
    for (const child of childrenOf(moved.id)) setParent(child, parents.get(moved) ?? null);
    for (const child of childrenOf(host.id)) setParent(child, moved.id);
    setParent(moved, host.id);
  }
  return staying.filter((message) => parents.get(message) !== planned(message)).map((message) =>
    relinkTo(session, message, parents.get(message) ?? null)
  );
}
