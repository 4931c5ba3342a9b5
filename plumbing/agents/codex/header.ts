import { asObject, type Json } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { Session } from "../../model/session.ts";
import { currentHome, defaultProvider, homeOf } from "./folders.ts";

/** What ties a rollout to another file, or to the agent that started it. A fork stands by itself. */
const TIES = [
  "history_base",
  "forked_from_ordinal_exclusive",
  "parent_thread_id",
  "subagent_history_start_ordinal",
  "agent_nickname",
  "agent_role",
  "agent_path",
];

/** The fork's `session_meta` record, from the source's header in any generation, or from what is known of a lost one. */
export function forkHeader(record: Json, { id, path, about }: Session, fork: Fork): Json {
  const bare = record.payload === undefined;
  const payload: Json = {
    ...bare ? record : asObject(record.payload),
    id: fork.id,
    timestamp: fork.time,
    pare: { origin: id, forked_at: fork.time, title: fork.title },
  };
  for (const field of TIES) delete payload[field];
  if (about.id !== undefined) payload.forked_from_id = id;
  if ("session_id" in payload) payload.session_id = fork.id;
  if (about.subagent) Object.assign(payload, { source: "cli", thread_source: "user" });
  const required = { cwd: about.cwd ?? "/", originator: "codex_cli_rs", cli_version: "0.0.0", source: "cli" };
  for (const [field, value] of Object.entries(required)) payload[field] ??= value;
  payload.model_provider ??= defaultProvider(homeOf(path) ?? currentHome());
  return { ...bare ? {} : record, timestamp: record.timestamp ?? fork.time, type: "session_meta", payload };
}
