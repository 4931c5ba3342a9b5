import { PareError } from "../errors.ts";
import { threadPlaces } from "../model/bodies.ts";
import { DROP, type Edit, editOf, type Operation } from "../model/edit.ts";
import { type Fault, FAULT_KINDS, isMended } from "../model/fault.ts";
import { isRemoved } from "../model/plan.ts";
import { type Session, UNREADABLE } from "../model/session.ts";
import { pairClosure } from "../plan/pair_closure.ts";
import { completePlan } from "../plan/relink.ts";
import { checkSession } from "../read/check_session.ts";
import { indexPlan } from "../write/preview_fork.ts";

export interface RepairOptions {
  /** Also remove all reasoning, which another account cannot send. */
  readonly dropThinking?: boolean;
  /** Also mend what the client copes with. */
  readonly warnings?: boolean;
}

/** The faults that a repair mends, with the edits for them, and those that it leaves. */
export interface Repairs {
  readonly edits: readonly Edit[];
  readonly mended: readonly Fault[];
  readonly left: readonly Fault[];
}

/** A mend can bring back messages with faults of their own, or bare a second fault of one block. */
const MOST_ROUNDS = 4;

/**
 * The edits that `repair` requests: none for a session that resumes whole. Throws if part of the session is missing,
 * which no edit mends.
 */
export function pickRepairs(session: Session, options: RepairOptions = {}): Edit[] {
  return [...findRepairs(session, options).edits];
}

/** What `pickRepairs` gives, and why. */
export function findRepairs(session: Session, { dropThinking, warnings }: RepairOptions = {}): Repairs {
  const faults = checkSession(session), missing = faults.find(({ code }) => code === "missing-base");
  if (missing) {
    const { code, message } = missing;
    throw new PareError(code, `${session.path} cannot be mended: ${message}`, FAULT_KINDS[code].remedy);
  }
  const thinking = dropThinking ? threadPlaces(session).filter(({ block }) => block.kind === "thinking") : [];
  const edits = thinking.map(({ message, at }) => editOf(session, message, DROP, "thinking", at));
  const mended = new Map<string, Fault>(),
    keyOf = ({ code, index, block }: Fault): string => `${code} ${index} ${block}`;
  let found = faults.filter((fault) => isMended(fault, warnings));
  for (let round = 1; found.length; round++) {
    for (const fault of found) {
      mended.set(keyOf(fault), fault);
      edits.push(repairOf(session, fault), ...relinkOf(session, fault));
    }
    if (round === MOST_ROUNDS) break;
    found = faultsAfter(session, edits).filter((fault) => isMended(fault) && !mended.has(keyOf(fault)));
  }
  return { edits, mended: [...mended.values()], left: faults.filter((fault) => !mended.has(keyOf(fault))) };
}

/** The edit that mends a fault. */
export function repairOf(session: Session, { code, index, block }: Fault): Edit {
  const message = session.messages[index];
  const edit = (operation: Operation, reason: string = code): Edit =>
    editOf(session, message, operation, reason, block);
  switch (code) {
    case "unreadable-line":
      // A record behind a torn one is whole, and is written by itself.
      return message.type === UNREADABLE ? edit(DROP, "unreadable") : edit({ op: "mend", fix: code });
    case "orphan-result":
    case "server-tool":
    case "unknown-block":
    case "empty-content":
    case "bad-signature":
    case "dangling-thinking":
      return edit(DROP);
    case "oversized-image":
    case "oversized-request":
    case "bad-media":
      return edit({ op: "stub" });
    case "refused-block":
      return edit(/^(?:thinking|call)$/.test(message.blocks[block!].kind) ? DROP : { op: "stub" });
    default:
      return edit({ op: "mend", fix: code });
  }
}

function relinkOf(session: Session, { code, index, follows }: Fault): Edit[] {
  if (follows === undefined) return [];
  const message = session.messages[index];
  return [editOf(session, message, { op: "relink", from: message.parentId, to: session.messages[follows].id }, code)];
}

/** The faults that the fork of these edits would have, at their places in the source. */
function faultsAfter(session: Session, edits: readonly Edit[]): Fault[] {
  const { plan } = completePlan(session, pairClosure(session, edits));
  const { session: fork, origins } = indexPlan(session, plan);
  // A preview has the counters as they were, and every fork resets them.
  return checkSession(fork).filter(({ code }) => code !== "stale-usage").flatMap((fault) => {
    const origin = origins[fault.index];
    if (!origin) return [];
    if (fault.block === undefined) return { ...fault, index: origin.index };
    const block = [...origin.blocks.keys()].filter((at) => !isRemoved(plan, origin, at))[fault.block];
    const isSame = origin.blocks[block]?.kind === fork.messages[fault.index].blocks[fault.block].kind;
    return isSame ? { ...fault, index: origin.index, block } : [];
  });
}
