import { estimateTokens } from "../tokens/estimate_tokens.ts";
import { imageTokens } from "../tokens/image_size.ts";
import { type Block, BLOCK_KINDS, type BlockKind } from "./block.ts";
import type { Addition, Plan } from "./plan.ts";
import type { Message, Session } from "./session.ts";

/** Context tokens by kind of block. */
export type Breakdown = Record<BlockKind, number>;

type Priced = Pick<Session, "rates">;

/** What a block costs when it is sent. */
export function blockTokens(session: Priced, { kind, textTokens, opaqueTokens, pixels }: Block): number {
  const { factor, perStep, images } = session.rates;
  if (pixels && images && opaqueTokens) return imageTokens(pixels, images);
  return Math.round(textTokens * factor + opaqueTokens) + (kind === "call" && textTokens ? perStep : 0);
}

/** What a message costs on resume: nothing unless it is live. */
export function messageTokens(session: Priced, message: Message): number {
  if (!message.live) return 0;
  let sum = 0;
  for (const block of message.blocks) sum += blockTokens(session, block);
  return sum;
}

/** What these messages cost on resume, by kind of block. */
export function breakdownOf(session: Priced, messages: readonly Message[]): Breakdown {
  const breakdown = Object.fromEntries(BLOCK_KINDS.map((kind) => [kind, 0])) as Breakdown;
  for (const message of messages) {
    if (!message.live) continue;
    for (const block of message.blocks) breakdown[block.kind] += blockTokens(session, block);
  }
  return breakdown;
}

export function totalOf(breakdown: Breakdown): number {
  return BLOCK_KINDS.reduce((sum, kind) => sum + breakdown[kind], 0);
}

/**
 * What these messages cost on resume. The system prompt and the tools come on top.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert(contextTokens(session, session.turns[0].messages) < contextTokens(session, session.thread));
 * ```
 */
export function contextTokens(session: Pick<Session, "rates">, messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(session, message), 0);
}

/** About what these messages will cost once the plan is applied, for a writer that must say so before the fork exists. */
export function plannedTokens(session: Session, { changes }: Plan, messages: readonly Message[]): number {
  let tokens = 0;
  for (const { index, blocks } of messages) {
    const change = changes.get(index);
    if (change?.before.length || change?.after.length) {
      for (const addition of [...change.before, ...change.after]) tokens += additionTokens(session, addition);
    }
    if (change?.dropped) continue;
    for (let at = 0; at < blocks.length; at++) {
      const text = change?.blocks.get(at);
      tokens += text === undefined ? blockTokens(session, blocks[at]) : estimateTokens(text ?? "");
    }
  }
  return tokens;
}

export function additionTokens({ rates }: Priced, addition: Addition): number {
  if (addition.kind !== "step") return Math.round(estimateTokens(addition.text) * rates.factor);
  return Math.round((estimateTokens(addition.command) + estimateTokens(addition.output)) * rates.factor) +
    rates.perStep;
}
