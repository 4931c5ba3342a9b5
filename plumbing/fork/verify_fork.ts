import { PareError } from "../errors.ts";
import type { Block } from "../model/block.ts";
import { type Fault, type FaultCode, isMended } from "../model/fault.ts";
import { MessageSet } from "../model/message_set.ts";
import { type Change, isDropped, isRemoved, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { checkSession } from "../read/check_session.ts";
import type { BuiltFork } from "./build_fork.ts";

/** These stand at one message for a state of the whole, and move to another when that one goes. */
const WANDERING: readonly FaultCode[] = ["oversized-request", "assistant-first"];

/**
 * Throws unless the fork holds a conversation, sends what the plan says, and has no fault that the source lacks.
 * Returns the errors that it inherits, at the source's indices.
 */
export function verifyFork(source: Session, plan: Plan, built: BuiltFork): Fault[] {
  const converses = ({ live, blocks }: Message): boolean =>
    live && blocks.some(({ kind, use }) => kind !== "injected" || use === "summary");
  const flaw = forkFlaw(source, plan, built);
  if (flaw === undefined && !built.session.thread.some(converses)) {
    const cause = "the fork would have no conversation left";
    throw new PareError(
      "empty-fork",
      cause,
      mends(plan) ? "Nothing was written." : "Nothing was written. Select less.",
    );
  }
  const { inherited, added } = faultsOf(source, plan, built);
  const cause = flaw ?? added;
  if (cause === undefined) return inherited;
  const repairHelps = !mends(plan) && checkSession(source).some((fault) => isMended(fault));
  const hint = repairHelps ? "Nothing was written. Run `pare repair` first." : "Nothing was written.";
  throw new PareError("unsafe-fork", `the fork would be damaged: ${cause}`, hint);
}

/** How the fork fails to send what the plan says, if it does. */
export function forkFlaw(source: Session, plan: Plan, built: BuiltFork): string | undefined {
  return wronglySent(source, plan, built) ?? vanished(source, plan, built);
}

function mends({ changes }: Plan, fix?: FaultCode): boolean {
  return changes.values().some(({ fixes }) => fix ? fixes.includes(fix) : fixes.length > 0);
}

/** Of the lines that were written, one that is sent and should not be, or the reverse, or that is not as it should be. */
function wronglySent(source: Session, plan: Plan, { session: fork, origins }: BuiltFork): string | undefined {
  const thread = new MessageSet(source.messages, source.thread), regains = mends(plan);
  // Going on from the last line leaves the branch that a pointer chose, whose lines stay in the file.
  const repointed = regains && mends(plan, "leaf-behind");
  const written = new MessageSet(source.messages);
  for (const message of fork.messages) {
    const origin = origins[message.index];
    if (!isSent(message)) continue;
    if (!origin) {
      const isPares = message.blocks.some(({ use }) => use === "note" || use === "log");
      if (isPares && !message.live) return "a note would not be sent";
      continue;
    }
    const name = `@${origin.index}`, change = plan.changes.get(origin.index);
    if (change?.dropped) return `${name} would still be there`;
    if (written.has(origin)) return `${name} would be there twice`;
    written.add(origin);
    if (origin.live && !message.live && !repointed) return `${name} would no longer be sent`;
    if (message.live && !regains && !thread.has(origin)) return `${name} would be sent again`;
    if (origin.live && message.live && !keepsBlocks(origin, change, message)) return `${name} would be altered`;
  }
}

/** Whether each block that the plan leaves alone is in the written message. A mend may alter any block. */
function keepsBlocks(origin: Message, change: Change | undefined, { type, blocks }: Message): boolean {
  if (origin.blocks === blocks || change?.fixes.length) return true;
  // A record that only named a text is written out as one that holds it.
  if (type !== origin.type && blocks.length) return true;
  if (!change?.blocks.size) {
    return origin.blocks.length === blocks.length &&
      origin.blocks.every((block, at) => !hasTokens(block) || isSame(block, blocks[at]));
  }
  // A result and its images are edited as one.
  const staying = origin.blocks.filter((block, at) =>
    hasTokens(block) && !change.blocks.has(at) && (block.kind === "call" || block.callId === undefined)
  );
  const digests = Map.groupBy(blocks, ({ digest }) => digest);
  return staying.every((block) => digests.get(block.digest)?.some((other) => isSame(block, other)));
}

/** Both texts are at hand for all but the start of a huge session. */
function isSame(one: Block, other: Block): boolean {
  return one.digest === other.digest && (one.text === undefined || other.text === undefined || one.text === other.text);
}

/** A message that the plan keeps or adds, and that no line of the fork stands for. */
function vanished(source: Session, plan: Plan, { session: fork, origins }: BuiltFork): string | undefined {
  const written = new MessageSet(source.messages);
  let added = 0;
  for (const message of fork.messages) {
    const origin = origins[message.index];
    if (origin && message.blocks.length) written.add(origin);
    else if (!origin && message.live && message.blocks.length) added++;
  }
  const lost = source.thread.find((message) =>
    message.live && !written.has(message) && !isDropped(plan, message) &&
    message.blocks.some((block, at) => hasTokens(block) && !isRemoved(plan, message, at))
  );
  if (lost) return `@${lost.index} would be lost`;
  const wanted = plan.changes.values().reduce((sum, { before, after }) => sum + before.length + after.length, 0);
  return added < wanted && !mends(plan) ? "a note would not be sent" : undefined;
}

/** The errors that the fork has from its source, and what is wrong if it has a fault of its own. */
function faultsOf(source: Session, plan: Plan, built: BuiltFork): { inherited: Fault[]; added?: string } {
  const { session: fork, origins } = built, faults = checkSession(fork);
  if (!faults.length) return { inherited: [] };
  const known = checkSession(source), at = new Set(known.map(({ code, index }) => `${code} ${index}`));
  // A fault of the links moves to the next line when its own line goes.
  const moving = new Set(
    [...source.linkFaults, ...known.filter(({ code }) => WANDERING.includes(code))].map(({ code }) => code),
  );
  // The source's faults are known only as far as its thread went.
  const thread = new MessageSet(source.messages, source.thread), regains = mends(plan);
  const isInherited = ({ code, index }: Fault, origin = origins[index]): boolean =>
    moving.has(code) || code === "hidden-branch" ||
    (origin !== undefined && (at.has(`${code} ${origin.index}`) || (regains && !thread.has(origin))));
  const added = faults.find((fault) => !isInherited(fault)), origin = added && origins[added.index];
  const inherited = faults.filter(({ severity }) => severity === "error").map((fault) => {
    const nearest = origins[fault.index] ?? origins.slice(0, fault.index).findLast(Boolean) ?? origins.find(Boolean);
    return { ...fault, index: nearest?.index ?? 0 };
  });
  return { inherited, added: added && `at ${origin ? `@${origin.index}` : "a line that pare adds"}, ${added.message}` };
}

function hasTokens({ textTokens, opaqueTokens }: Block): boolean {
  return textTokens + opaqueTokens > 0;
}

function isSent({ blocks }: Message): boolean {
  return blocks.some(hasTokens);
}
