import { PareError } from "../errors.ts";
import { buildFork, type BuiltFork } from "../fork/build_fork.ts";
import { forkFlaw } from "../fork/verify_fork.ts";
import { threadPlaces } from "../model/bodies.ts";
import { DROP, type Edit, editOf, type Operation } from "../model/edit.ts";
import { type Fault, FAULT_KINDS, isMended } from "../model/fault.ts";
import { isRemoved, type Plan } from "../model/plan.ts";
import { type Session, UNREADABLE } from "../model/session.ts";
import { completePlan } from "../plan/complete_plan.ts";
import { pairClosure } from "../plan/pair_closure.ts";
import { checkSession } from "../read/check_session.ts";

/** What to mend besides errors. */
export interface RepairOptions {
  /** Also remove all reasoning, which another account cannot send. */
  readonly dropThinking?: boolean;
  /** Also mend what the client copes with. */
  readonly warnings?: boolean;
}

/** The faults that a repair mends, with the edits for them, and those that it leaves. */
export interface Repairs {
  readonly edits: Edit[];
  readonly mended: readonly Fault[];
  readonly left: readonly Fault[];
}

/** A mend can bring back messages with faults of their own, or bare a second fault of one block. */
const MOST_ROUNDS = 4;

/**
 * The edits that `repair` requests: none for a session that resumes whole. Throws if part of the session is missing,
 * which no edit mends.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.deepEqual(pickRepairs(session), []);
 * ```
 */
export function pickRepairs(session: Session, options: RepairOptions = {}): Edit[] {
  return findRepairs(session, options).edits;
}

/** What `pickRepairs` gives, and why. */
export function findRepairs(session: Session, { dropThinking, warnings }: RepairOptions = {}): Repairs {
  const faults = checkSession(session), missing = faults.find(({ code }) => code === "missing-base");
  if (missing) {
    const { code, message } = missing;
    throw new PareError(code, `${session.path} cannot be mended: ${message}`, FAULT_KINDS[code].remedy);
  }
  const thinking = dropThinking ? threadPlaces(session).filter(({ block }) => block.kind === "thinking") : [];
  const asked = thinking.map(({ message, at }) => editOf(session, message, DROP, "thinking", at));
  const wanted = faults.filter((fault) => isMended(fault, warnings));
  const left = faults.filter((fault) => !isMended(fault, warnings));
  if (!wanted.length) return { edits: asked, mended: [], left };
  const linked = attempt(session, asked, wanted);
  if (linked.isSound) return { edits: linked.edits, mended: linked.mended, left };
  // Links can be too tangled to mend one by one. A flat fork is one chain, at the price of all that is not live.
  const flatten = editOf(session, session.messages[0], { op: "flatten" }, "tangled");
  const flat = attempt(session, [flatten, ...asked], wanted), { edits, mended } = flat.isSound ? flat : linked;
  return { edits, mended, left };
}

/** Mends `faults`, and then whatever shows in the fork that this gives. */
function attempt(
  session: Session,
  given: readonly Edit[],
  faults: readonly Fault[],
): { edits: Edit[]; mended: Fault[]; isSound: boolean } {
  const edits = [...given], mended = new Map<string, Fault>();
  const keyOf = ({ code, index, block }: Fault): string => `${code} ${index} ${block}`;
  for (let round = 1;; round++) {
    for (const fault of faults) {
      mended.set(keyOf(fault), fault);
      edits.push(repairOf(session, fault), ...relinkOf(session, fault));
    }
    const { plan } = completePlan(session, pairClosure(session, edits)), fork = buildFork(session, plan);
    const errors = checkSession(fork.session).filter(({ severity }) => severity === "error");
    faults = errors.flatMap((fault) => inSource(plan, fork, fault)).filter((fault) => !mended.has(keyOf(fault)));
    if (faults.length && round < MOST_ROUNDS) continue;
    return { edits, mended: [...mended.values()], isSound: !errors.length && !forkFlaw(session, plan, fork) };
  }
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
    case "scrubbed-thinking":
    case "dangling-thinking":
      return edit(DROP);
    case "oversized-call":
      // A model would copy a placeholder in a call's input into its next call.
      return edit({ op: "fold" });
    case "oversized-image":
    case "oversized-request":
    case "bad-media":
      return edit({ op: "stub" });
    case "refused-block":
      return edit(["thinking", "call"].includes(message.blocks[block!].kind) ? DROP : { op: "stub" });
    default:
      return edit({ op: "mend", fix: code });
  }
}

function relinkOf(session: Session, { code, index, follows }: Fault): Edit[] {
  if (follows === undefined) return [];
  const message = session.messages[index];
  return [editOf(session, message, { op: "relink", from: message.parentId, to: session.messages[follows].id }, code)];
}

/** A fault of the fork at its place in the source, if it has one. */
function inSource(plan: Plan, { session: fork, origins }: BuiltFork, fault: Fault): Fault[] {
  const origin = origins[fault.index];
  if (!origin) return [];
  if (fault.block === undefined) return [{ ...fault, index: origin.index }];
  const block = [...origin.blocks.keys()].filter((at) => !isRemoved(plan, origin, at))[fault.block];
  const isSame = origin.blocks[block]?.kind === fork.messages[fault.index].blocks[fault.block].kind;
  return isSame ? [{ ...fault, index: origin.index, block }] : [];
}
