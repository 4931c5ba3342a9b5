import type { Block } from "./block.ts";
import type { Place } from "./session.ts";
import { digestOf } from "./text.ts";

/**
 * What a reference such as `479358:812kqz` or `479358:parseConfig` says. Forks hold references for good, so neither
 * their form nor `tagOf` and `checkOf` may change.
 */
export type Reference =
  | { readonly tag: string; readonly index: number; readonly check: string }
  | { readonly tag: string; readonly name: string };

/** Six digits that stand for a session's id. Digits cost a model the fewest tokens, and a fork has hundreds of tags. */
export function tagOf(sessionId: string): string {
  return String(digestOf(sessionId.toLowerCase()) % 1e6).padStart(6, "0");
}

/** Three letters that tell a block from whatever else might stand at its index. */
export function checkOf({ digest, callId = "" }: Block): string {
  const hash = (digest ^ digestOf(callId)) >>> 0;
  return String.fromCharCode(97 + hash % 26, 97 + Math.floor(hash / 26) % 26, 97 + Math.floor(hash / 676) % 26);
}

export function referenceTo(tag: string, { message, block }: Place): string {
  return `${tag}:${message.index}${checkOf(block)}`;
}

export function parseReference(text: string): Reference | undefined {
  const [, tag, index, check, name] = /^(\d{6}):(?:(\d+)([a-z]{3})|(\S+))$/.exec(text) ?? [];
  if (!tag) return undefined;
  return name ? { tag, name } : { tag, index: Number(index), check };
}
