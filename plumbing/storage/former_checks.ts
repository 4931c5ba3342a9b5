// A reference's check is a hash of its block's text, which `redact` changes. This file says which checks a masked block
// had before. It holds nothing of the old text that the references themselves do not.
import { wherePossible } from "../errors.ts";
import { asString, parseObject } from "../jsonl/json.ts";
import type { Block } from "../model/block.ts";
import { placesOf } from "../model/bodies.ts";
import { checkOf, type StepReference } from "../model/reference.ts";
import type { Place, Session } from "../model/session.ts";
import { join } from "./paths.ts";
import { appendLines, STORAGE_VERSION } from "./state_folder.ts";
import { stateFolder } from "./user_folders.ts";

const FILE = "former-checks.jsonl";

/** The blocks of a session that a reference means. Several blocks of one message can be equal. */
export function placesMeant({ messages }: Session, { index, check }: Omit<StepReference, "tag">): Place[] {
  const places = placesOf(messages.slice(index, index + 1));
  const exact = places.filter(({ block }) => checkOf(block) === check);
  if (exact.length || !places.length) return exact;
  const former = readFormerChecks();
  return places.filter(({ block }) => former.get(keyOf(block))?.has(check));
}

/** Lets references to each first block lead to the second. It is on the disk when this returns. */
export function keepChecks(changes: readonly (readonly [before: Block, after: Block])[]): void {
  const former = readFormerChecks(), lines = new Set<string>();
  for (const [before, after] of changes) {
    for (const check of [checkOf(before), ...former.get(keyOf(before)) ?? []]) {
      if (former.get(keyOf(after))?.has(check)) continue;
      lines.add(JSON.stringify({ version: STORAGE_VERSION, block: keyOf(after), check }));
    }
  }
  if (lines.size) appendLines(FILE, [...lines], { sync: true });
}

function keyOf({ digest, callId = "" }: Block): string {
  return `${digest} ${callId}`;
}

function readFormerChecks(): Map<unknown, Set<string | undefined>> {
  // There is no such file until something has been masked.
  const text = wherePossible(() => Deno.readTextFileSync(join(stateFolder(), FILE))) ?? "";
  const byBlock = Map.groupBy(text.split("\n").map(parseObject), (entry) => entry?.block);
  return new Map(Array.from(byBlock, ([block, all]) => [block, new Set(all.map((entry) => asString(entry?.check)))]));
}
