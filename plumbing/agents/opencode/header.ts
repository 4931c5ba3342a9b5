import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { About, Description } from "../../model/session.ts";
import { splitMark } from "../../model/title_mark.ts";
import { learnOrigin } from "../shared/origin.ts";
import { type Facts, timestampOf, type Version, versionOf } from "./common/describe.ts";

/** What the client calls a session until a model has named it. */
const UNNAMED = /^(New|Child) session( - \d{4}-|$)/;

export const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

export function describeHeader(info: Json): Description<Facts> {
  const reverts = asString(asObject(info.revert).messageID);
  return {
    type: "session",
    role: "system",
    id: null,
    parentId: null,
    timestamp: timestampOf(info),
    response: null,
    fixed: true,
    facts: { kind: "header", version: versionOf(info), reverts },
  };
}

export function learnHeader(info: Json, about: About): void {
  const title = asString(info.title);
  about.id ??= asString(info.id);
  about.cwd ??= asString(asObject(info.location).directory ?? info.directory);
  learnOrigin(asObject(info.metadata).pare, about);
  if (typeof info.parentID === "string") about.subagent = true;
  // One field has the model's name for a session or the user's, so it may retell the first prompt.
  if (title && splitMark(title).deeds.length) about.title = title;
  else if (title && !UNNAMED.test(title)) about.autoTitle = title;
}

/** Stands for a header that is missing, or that is another agent's. An import replaces the project. */
export function blankHeader(version: Version, id: string, cwd: string): Json {
  const shared = { id, projectID: "global", time: { created: 0, updated: 0 } };
  if (version === 2) return { ...shared, location: { directory: cwd } };
  return { ...shared, slug: "pare", directory: cwd, version: "1" };
}

/** The header of a fork of the session with this one. The fork has no reverted messages, so no revert is staged. */
export function forkHeader(info: Json, fork: Fork): Json {
  // A summary holds the diffs of all the session's edits.
  const { revert: _revert, summary: _summary, ...rest } = info;
  const title = fork.title || "New session";
  if (fork.inPlace) return { ...rest, title };
  for (const field of ["parentID", "fork", "share", "outcome"]) delete rest[field];
  const now = Date.parse(fork.time), pare = { origin: info.id, forked_at: fork.time };
  return {
    ...rest,
    id: fork.id,
    title,
    cost: 0,
    tokens: NO_TOKENS,
    time: { created: now, updated: now },
    metadata: { ...asObject(info.metadata), pare },
  };
}
