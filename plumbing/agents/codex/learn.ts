import { asNumber, asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Listing } from "../../model/listing.ts";
import type { About } from "../../model/session.ts";
import { learnOrigin } from "../shared/origin.ts";
import { isBareHeader, lastUsage } from "./describe.ts";
import { messageParts } from "./parts.ts";

const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;
const ATTACHED_FILE = /^## (.+): (?:\/|[A-Za-z]:[\\/]).*$/gm;
/** What a subagent is asked comes as mail. */
const TASK_HEADER = /^Message Type: NEW_TASK\n[^]{0,500}?Payload:\n/;

export const listing: Listing = {
  labels: ["turn_context"],
  request,
  // The prompts in a compaction are copies.
  traffic:
    /"type":"(?:event_msg|compacted|world_state|token_usage_record|reasoning|\w+_(?:call|output))"|"role":"(?:assistant|developer)"/,
  silent: /"type":"(?:event_msg|turn_context|world_state|token_usage_record|reasoning|\w+_(?:call|output))"/,
};

/** The editor extension and the app put the open tabs and the attached files first, under headings. */
function request(prompt: string): string {
  const heading = /^\s*[#<]/.test(prompt) ? REQUEST_HEADING.exec(prompt) : null;
  if (!heading) return prompt.replace(TASK_HEADER, "");
  // A long paste becomes a file that is named by its start, and then nothing may be left under the heading.
  const attached = (): string => [...prompt.matchAll(ATTACHED_FILE)].map(([, name]) => name).join("\n");
  return prompt.slice(heading.index + heading[0].length).trim() || attached();
}

export function learn(record: Json, about: About): void {
  const payload = asObject(record.payload);
  const counts = record.type === "event_msg" && payload.type === "token_count";
  if (counts) about.usage = asNumber(lastUsage(payload).total_tokens) ?? about.usage;
  else if (record.type === "turn_context") {
    about.model = asString(payload.model) ?? about.model;
    about.cwd ??= asString(payload.cwd);
    about.lastCwd = asString(payload.cwd) ?? about.lastCwd;
  } else if (about.id === undefined && record.type === "session_meta") learnHeader(payload, about);
  else if (about.id === undefined && isBareHeader(record)) learnHeader(record, about);
  else if (about.cwd === undefined && record.role === "user") {
    about.cwd = messageParts(record).map(({ text }) => /<cwd>(.+)<\/cwd>/.exec(text)?.[1]).find(Boolean);
  }
}

function learnHeader({ id, cwd, git, source, pare }: Json, about: About): void {
  about.id = asString(id);
  about.cwd = asString(cwd);
  about.branch = asString(asObject(git).branch);
  about.subagent = "subagent" in asObject(source);
  about.title = asString(asObject(pare).title);
  learnOrigin(pare, about);
}
