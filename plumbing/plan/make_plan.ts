import type { Edit } from "../model/edit.ts";
import type { Change, Plan } from "../model/plan.ts";
import { FORGOTTEN, type Message, type Session, UNREADABLE } from "../model/session.ts";
import { targetOf } from "../read/address.ts";
import { stubText } from "./stub_text.ts";

/** Gathers edits by message. The plan has no notes yet: `addNotes` writes them once every drop is known. */
export function makePlan(session: Session, edits: readonly Edit[]): Plan {
  const flat = edits.some(({ op }) => op === "flatten");
  const sequence = flat
    ? session.agent.flatten(session).filter(({ type }) => type !== UNREADABLE && type !== FORGOTTEN)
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
    change = { dropped: false, blocks: NO_BLOCKS, note: undefined, parentId: undefined, fixes: NONE, unanswered: NONE };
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
    const message = targetOf(session, edit), at = edit.block;
    if (edit.op === "flatten" || edit.op === "note" || message.type === FORGOTTEN) continue;
    const change = changeOf(plan, message), block = at === undefined ? undefined : message.blocks[at];
    if (edit.op === "relink") change.parentId = edit.to;
    else if (edit.op === "mend") {
      if (!change.fixes.includes(edit.fix)) change.fixes = [...change.fixes, edit.fix];
      if (edit.fix !== "unanswered-call" || block?.callId === undefined) continue;
      if (change.blocks.get(at!) !== null) change.unanswered = [...change.unanswered, block.callId];
    } else if (at === undefined || !block) change.dropped = true;
    else if (edit.op === "stub") {
      if (!change.blocks.has(at)) setBlock(change, at, stubText(session, { message, at, block }, edit.keep));
    } else {
      if (edit.op === "fold" && block.kind === "call" && block.callId !== undefined) plan.folded.add(block.callId);
      // The API refuses an empty message.
      if (message.blocks.length === 1 && !message.fixed) change.dropped = true;
      else {
        setBlock(change, at, null);
        thinned.add(message);
      }
    }
  }
  for (const message of thinned) {
    const change = changeOf(plan, message);
    change.dropped ||= !message.fixed && message.blocks.every((_, at) => change.blocks.get(at) === null);
  }
}
