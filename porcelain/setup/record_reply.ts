import { earlierHistory } from "../../plumbing/compact/earlier_history.ts";
import { findSession } from "../../plumbing/find/find_session.ts";
import { asNumber, asString, type Json } from "../../plumbing/jsonl/json.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import { currentSettings } from "../cli/current_settings.ts";

/** For a model whose window the client does not know. */
const USUAL_WINDOW = 128_000;

/** What a plugin is to put before its client's summary, as `cat-history` would print it. Empty if there is nothing. */
export async function recordReply(agent: Agent, event: Json): Promise<Json> {
  const settings = await currentSettings(), { keep, keepTools } = settings.trim;
  const file = await findSession(asString(event.session) ?? "", { agent, settings });
  const limit = (asNumber(event.window) || USUAL_WINDOW) * settings.compact.share;
  const record = await earlierHistory(file, { compaction: asString(event.compaction) ?? "", limit, keep, keepTools });
  return { ...record };
}
