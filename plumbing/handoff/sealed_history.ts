import { blockText, placesOf } from "../model/bodies.ts";
import { isSpoken } from "../model/describe_message.ts";
import type { Addition } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import { currentBranch } from "../read/current_branch.ts";

/** Whether a message holds a summary that only its provider can read. */
export function hasSealedSummary({ blocks }: Message): boolean {
  return blocks.some(({ use, textTokens }) => use === "summary" && textTokens === 0);
}

/** What an encrypted summary stands for, if the file still has that: each prompt, and the answer that closed its work. */
export function sealedHistory(session: Session): (Addition & { readonly from: Message })[] {
  const summary = session.thread.findLast(hasSealedSummary);
  if (!summary) return [];
  const branch = currentBranch(session), earlier = branch.slice(0, branch.indexOf(summary));
  // Compactions repeat prompts, in lines that are fixed.
  const spoken = placesOf(earlier.filter(({ fixed }) => !fixed)).filter(({ block }) => isSpoken(block));
  const closing = spoken.filter(({ block }, at) => block.kind === "prompt" || spoken[at + 1]?.block.kind !== "answer");
  if (!closing.some(({ block }) => block.kind === "answer")) return [];
  return closing.map((place) => ({
    kind: place.block.kind === "prompt" ? "prompt" : "answer",
    text: blockText(session, place),
    from: place.message,
  }));
}
