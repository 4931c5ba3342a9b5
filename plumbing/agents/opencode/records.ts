// OpenCode 1.x and 2.x have different records. These functions pass each to `v1/` or `v2/`, which share `common/`.

import { asObjects, isObject, type Json } from "../../jsonl/json.ts";
import type { Change } from "../../model/plan.ts";
import type { About, Description } from "../../model/session.ts";
import { type Facts, isHeader, versionOf } from "./common/describe.ts";
import type { OpenCodePart } from "./common/parts.ts";
import { describeHeader, learnHeader } from "./header.ts";
import { editRecord as v1EditRecord } from "./v1/edit_record.ts";
import { parts as v1Parts } from "./v1/parts.ts";
import { editRecord as v2EditRecord } from "./v2/edit_record.ts";
import { parts as v2Parts } from "./v2/parts.ts";
import * as v1 from "./v1/describe.ts";
import * as v2 from "./v2/describe.ts";

/** The client writes no lines. These are the lines of a session that pare has kept as it read it. */
export function recognises(record: Json): boolean {
  return isHeader(record) && isObject(record.time);
}

export function describe(record: Json): Description<Facts> {
  if (isHeader(record)) return describeHeader(record);
  return versionOf(record) === 1 ? v1.describe(record) : v2.describe(record);
}

export function parts(record: Json): OpenCodePart[] {
  if (isHeader(record)) return [];
  return versionOf(record) === 1 ? v1Parts(record) : v2Parts(record);
}

export function learn(record: Json, about: About): void {
  if (isHeader(record)) learnHeader(record, about);
  else if (versionOf(record) === 1) v1.learn(record, about);
  else v2.learn(record, about);
}

/** Applies a change's stubs, removals and mends to a message. */
export function editRecord(record: Json, change: Change): void {
  if (versionOf(record) === 1) v1EditRecord(record, change);
  else v2EditRecord(record, change);
}

export function withoutThinking(record: Json): Json {
  const field = versionOf(record) === 1 ? "parts" : "content";
  const bound = new Set(parts(record).filter(({ use }) => use === "bound").map(({ node }) => node));
  return { ...record, [field]: asObjects(record[field]).filter((node) => !bound.has(node)) };
}
