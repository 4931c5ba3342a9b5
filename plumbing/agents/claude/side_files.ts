import { asString, parseObject } from "../../jsonl/json.ts";
import { type Fork, isRemoved, type Plan } from "../../model/plan.ts";
import type { SideFile } from "../../model/store.ts";
import { dirname, filesUnder, join } from "../../storage/paths.ts";
import type { Facts } from "./describe.ts";
import { configOf } from "./folders.ts";
import type { ClaudeSession } from "./link.ts";

/** The backups that `/rewind` restores, the task list, and the transcripts that `SendMessage` continues. */
export function sideFiles(session: ClaudeSession, plan: Plan<Facts>, fork: Fork): SideFile[] {
  const config = configOf(session.path), project = dirname(session.path);
  const copies = (folderOf: (id: string) => string, choose = (files: string[]): string[] => files): SideFile[] => {
    const from = folderOf(session.id), to = folderOf(fork.id);
    return choose(filesUnder(from)).map((file) => ({ from: join(from, file), to: join(to, file) }));
  };
  const subagents = (id: string): string => join(project, id, "subagents");
  return [
    ...config ? copies((id) => join(config, "file-history", id)) : [],
    ...config ? copies((id) => join(config, "tasks", id), (files) => files.filter((file) => file !== ".lock")) : [],
    ...copies(subagents, (files) => ofSurvivingCalls(session, plan, subagents(session.id), files)),
  ];
}

/** A subagent's transcript repeats the call that started it, so it goes when that call is dropped. */
function ofSurvivingCalls(session: ClaudeSession, plan: Plan<Facts>, folder: string, files: string[]): string[] {
  if (!files.length) return files;
  const calls = new Set<string | undefined>(), agents = new Set<string | undefined>();
  for (const index of plan.changes.keys()) {
    const line = session.messages[index];
    for (const [at, { callId }] of line.blocks.entries()) {
      if (callId === undefined || !isRemoved(plan, line, at) || plan.folded.has(callId)) continue;
      calls.add(callId);
      if (line.facts.agentId) agents.add(line.facts.agentId);
    }
  }
  const agentOf = (file: string): string | undefined => /(?:^|\/)agent-([^/.]+)\./.exec(file)?.[1];
  for (const file of calls.size ? files.filter((name) => name.endsWith(".meta.json")) : []) {
    const callId = asString(parseObject(Deno.readTextFileSync(join(folder, file)))?.toolUseId);
    if (calls.has(callId) && agentOf(file)) agents.add(agentOf(file));
  }
  // `model-calls` records compaction requests, which repeat the whole conversation.
  return files.filter((file) => !file.startsWith("model-calls/") && !agents.has(agentOf(file)));
}
