import { PareError } from "../errors.ts";
import type { Fault } from "../model/fault.ts";
import { MessageSet } from "../model/message_set.ts";
import type { Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { checkSession } from "../read/check_session.ts";
import type { IndexedFork } from "./fork_indexer.ts";

function unsafe(cause: string): PareError {
  return new PareError(
    "unsafe-fork",
    `the fork would be damaged: ${cause}`,
    "Nothing was written. Select whole turns, or run `pare repair` first.",
  );
}

/**
 * Throws unless the fork holds a conversation, sends what the plan says, and has no fault that the source lacks.
 * Returns the errors that it inherits, at the source's indices.
 */
export function verifyFork(source: Session, plan: Plan, { session: fork, origins }: IndexedFork): Fault[] {
  if (
    !fork.thread.some((message) =>
      message.live && message.blocks.some(({ kind, use }) => kind !== "injected" || use === "summary")
    )
  ) {
    throw new PareError("empty-fork", "the fork would have no conversation left", "Nothing was written. Select less.");
  }
  const thread = new MessageSet(source.messages, source.thread),
    mended = plan.changes.values().some(({ fixes }) => fixes.length);
  // Going on from the last line leaves the branch that a pointer chose, whose lines stay in the file.
  const repointed = mended && plan.changes.values().some(({ fixes }) => fixes.includes("leaf-behind"));
  for (const message of fork.messages) {
    const origin = origins[message.index];
    if (!isSent(message)) continue;
    if (!origin) {
      if (!message.live && message.blocks.some(({ use }) => use === "note")) throw unsafe("a note would not be sent");
      continue;
    }
    if (origin.live && !message.live && !repointed) throw unsafe(`message ${origin.index} would no longer be sent`);
    if (message.live && !mended && !thread.has(origin)) throw unsafe(`message ${origin.index} would be sent again`);
  }
  const faults = checkSession(fork).map((fault) => ({ ...fault, index: origins[fault.index]?.index ?? -1 }));
  if (!faults.length) return faults;
  const known = checkSession(source), at = new Set(known.map(({ code, index }) => `${code} ${index}`));
  // A fault of the links moves to the next line when its own line goes.
  const moving = new Set(source.linkFaults.map(({ code }) => code));
  // The source's faults are known only as far as its thread went.
  const regained = (index: number): boolean => repointed && index >= 0 && !thread.has(source.messages[index]);
  const added = faults.find(({ code, index }) => !at.has(`${code} ${index}`) && !moving.has(code) && !regained(index));
  if (added) throw unsafe(`at message ${added.index}, ${added.message}`);
  return faults.filter(({ severity }) => severity === "error");
}

function isSent({ blocks }: Message): boolean {
  return blocks.some(({ textTokens, opaqueTokens }) => textTokens + opaqueTokens > 0);
}
