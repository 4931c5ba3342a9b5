import type { BlockKind } from "../model/block.ts";
import { placesOf } from "../model/bodies.ts";
import { blockTokens } from "../model/context_tokens.ts";
import { labelledText, sizeText } from "../model/describe_message.ts";
import type { Session } from "../model/session.ts";
import { stepAt } from "../model/steps.ts";
import { oneLine } from "../model/text.ts";

/** A block with its size, as `ls-blocks` prints it. */
export type BlockRecord = {
  readonly path: string;
  readonly session_id: string;
  readonly index: number;
  readonly block: number;
  readonly id: string | null;
  readonly turn: number | null;
  /** That of its message, RFC 3339. */
  readonly timestamp: string | null;
  readonly kind: BlockKind;
  readonly live: boolean;
  readonly context_tokens: number;
  /** For a result or an image in one, these are those of its call. */
  readonly tool: string | null;
  readonly target: string | null;
  readonly failed: boolean;
  readonly preview: string;
};

/**
 * One record for each block, in file order.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const failure = lsBlocks(session).find(({ failed }) => failed);
 * assert.equal(failure?.target, "deno test tests/billing");
 * ```
 */
export function* lsBlocks(session: Session): Generator<BlockRecord> {
  for (const message of session.messages) {
    for (const place of placesOf([message])) {
      const { at, block } = place, { tool, target, pixels } = stepAt(session, message, at)?.call?.block ?? block;
      yield {
        path: session.path,
        session_id: session.id,
        index: message.index,
        block: at,
        id: message.id,
        turn: message.turn,
        timestamp: message.timestamp,
        kind: block.kind,
        live: message.live,
        context_tokens: message.live ? blockTokens(session, block) : 0,
        tool: tool ?? null,
        target: pixels ? sizeText(pixels) : target ?? null,
        failed: block.failed ?? false,
        preview: oneLine(labelledText(session, place), 120),
      };
    }
  }
}
