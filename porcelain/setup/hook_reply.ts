import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { keepCompacted } from "../../plumbing/archive/archivist.ts";
import { recallHint, refresher } from "../../plumbing/compact/refresher.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { HookReply, HookRequest } from "../../plumbing/model/extension.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { completePlan } from "../../plumbing/plan/complete_plan.ts";
import { pairClosure } from "../../plumbing/plan/pair_closure.ts";
import { readSession, sessionFileAt } from "../../plumbing/read/read_session.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { trimOptions } from "../edit/flags.ts";
import { save } from "../edit/run_edit.ts";
import { findProgram, ownCommand } from "./own_command.ts";

/** Does what a client's hook asks. */
export async function hookReply(agent: Agent, { kind, path }: HookRequest): Promise<HookReply> {
  if (!path) throw new PareError("no-session", "this session is not saved in a file");
  const isOnPath = findProgram("pare") !== undefined;
  if (kind === "resumed" && isOnPath) return {};
  const session = await readSession(sessionFileAt(path, { agent }), { liveOnly: kind !== "compacted" });
  if (kind === "fork") return fork(session);
  const pare = isOnPath ? "pare" : shellCommand({ argv: ownCommand() });
  if (kind === "resumed") return { context: recallHint(session, pare) };
  const { share } = (await currentSettings()).compact, window = agent.extension?.hooks?.window(session);
  const { text, tokens, before, after } = refresher(session, { share, window, pare });
  await keepCompacted(session, text);
  return { context: text, notice: `${change(before, after)}, ${grouped(tokens)} of them earlier answers.` };
}

async function fork(session: Session): Promise<HookReply> {
  const selection = pickStale(session, await trimOptions({}));
  if (!selection.length) return { notice: "pare: nothing to trim." };
  const plan = completePlan(session, pairClosure(session, selection));
  const record = await save(session, plan, {});
  const notice = `${change(record.context_tokens_before, record.context_tokens_after)}.`;
  return { notice, forkId: record.new_session_id ?? undefined };
}

function change(before: number, after: number): string {
  return `pare: ${grouped(before)} → ${grouped(after)} tokens in ${(performance.now() / 1000).toFixed(1)} s`;
}
