import { estimateTokens } from "../tokens/estimate_tokens.ts";
import { mediaTokens } from "../tokens/image_size.ts";
import type { Block, Part } from "./block.ts";
import { exceedsArguments } from "./demands.ts";
import { measureMedia } from "./media.ts";
import { isStub, startsAsLog } from "./note.ts";
import { digestOf, opening } from "./text.ts";

const TARGET_LENGTH = 400;

/** Reduces a part to what the index holds. */
export function toBlock(part: Part, holdText: boolean): Block {
  return narrowed(wideBlock(part, holdText));
}

/** The block with every field that any kind has. */
export function wideBlock(part: Part, holdText: boolean): Block {
  const { text, image } = part, media = image && measureMedia(image);
  const halved = !part.unsent && !text.isWellFormed();
  const flaw = media?.flaw ?? part.flaw ?? (halved ? "lone-surrogate" : undefined);
  const isOversized = part.kind === "call" && !part.unsent && exceedsArguments(text);
  return {
    kind: part.kind,
    use: part.kind === "result" && startsAsLog(text) ? "log" : part.use,
    callId: part.callId,
    tool: part.tool,
    target: part.target && detached(part.target),
    otherTargets: part.otherTargets,
    caption: part.caption && detached(part.caption),
    task: part.task,
    states: part.states,
    series: part.series,
    aboutCall: part.aboutCall,
    promptNumber: part.promptNumber,
    pixels: media?.pixels,
    pages: media?.pages,
    bytes: image?.base64.length,
    hosted: part.hosted,
    failed: part.failed,
    flaw: isOversized ? "oversized-call" : flaw,
    // A listing is sent whatever the session holds, like the system prompt, so no edit saves it.
    textTokens: part.unsent || part.use === "listing" ? 0 : estimateTokens(text),
    opaqueTokens: part.opaqueTokens ?? (part.kind === "image" ? mediaTokens(media) : 0),
    digest: digestOf(image?.base64 ?? text),
    stubbed: isStub(text),
    text: holdText ? text : undefined,
  } as Block;
}

/**
 * The same block without the fields that nearly all of its kind leave undefined. That halves its 208 bytes, and leaves
 * four shapes, which is as many as V8 reads quickly.
 */
function narrowed(block: Block): Block {
  const { kind, use, callId, textTokens, opaqueTokens, digest, stubbed, text } = block;
  const rarity = block.flaw ?? block.hosted ?? block.task ?? block.otherTargets;
  if (rarity !== undefined || kind === "image" || kind === "injected") return block;
  if (kind === "call") {
    const { tool, target, caption } = block;
    return { kind, use, textTokens, opaqueTokens, digest, stubbed, text, callId, tool, target, caption } as Block;
  }
  if (kind === "result") {
    return { kind, use, textTokens, opaqueTokens, digest, stubbed, text, callId, failed: block.failed } as Block;
  }
  return { kind, use, textTokens, opaqueTokens, digest, stubbed, text } as Block;
}

/** A slice keeps its whole string alive in V8. Joining makes a copy. */
function detached(target: string): string {
  return target.length > TARGET_LENGTH ? [opening(target, TARGET_LENGTH), "…"].join("") : target;
}
