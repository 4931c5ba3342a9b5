import { earlierHistory } from "../../plumbing/compact/earlier_history.ts";
import { findSession } from "../../plumbing/find/find_session.ts";
import { asNumber, asString, type Json } from "../../plumbing/jsonl/json.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { currentSettings } from "../cli/current_settings.ts";

/** For a model whose window the client does not know. */
const USUAL_WINDOW = 128_000;

/** What a plugin is to put before its client's summary, and a line for the user. */
export async function recordReply(agent: Agent, event: Json): Promise<Json> {
  const settings = await currentSettings(), { keep, keepTools } = settings.trim;
  const file = await findSession(asString(event.session) ?? "", { agent, settings });
  const limit = (asNumber(event.window) || USUAL_WINDOW) * settings.compact.share;
  const record = await earlierHistory(file, { compaction: asString(event.compaction) ?? "", limit, keep, keepTools });
  if (!record) return { messages: [], notice: "the summary stands beside the whole conversation" };
  const [before, after] = [record.context_tokens_before, record.context_tokens_after].map(grouped);
  const notice =
    `beside the summary, a record of ${after} tokens stands for ${before}: prompts and answers kept, steps folded`;
  return { ...record.history, notice };
}
