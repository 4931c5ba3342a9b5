import { isObject, type Json } from "../../jsonl/json.ts";
import type { Part } from "../../model/block.ts";
import type { About, Description } from "../../model/session.ts";
import { type Facts, isHeader, versionOf } from "./facts.ts";
import { describeHeader, learnHeader } from "./header.ts";
import * as v1 from "./v1/describe.ts";
import { parts as v1Parts } from "./v1/parts.ts";
import * as v2 from "./v2/describe.ts";
import { parts as v2Parts } from "./v2/parts.ts";

/** The client writes no lines. These are the lines of a session that pare has kept as it read it. */
export function recognises(record: Json): boolean {
  return isHeader(record) && isObject(record.time);
}

export function describe(record: Json): Description<Facts> {
  if (isHeader(record)) return describeHeader(record);
  return versionOf(record) === 1 ? v1.describe(record) : v2.describe(record);
}

export function parts(record: Json): Part[] {
  if (isHeader(record)) return [];
  return versionOf(record) === 1 ? v1Parts(record) : v2Parts(record);
}

export function learn(record: Json, about: About): void {
  if (isHeader(record)) learnHeader(record, about);
  else if (versionOf(record) === 1) v1.learn(record, about);
  else v2.learn(record, about);
}
