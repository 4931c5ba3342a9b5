import { asString, parseObject } from "../../jsonl/json.ts";
import { decodeLine } from "../../jsonl/parse_record.ts";
import { readBytes } from "../../model/bodies.ts";
import { type Fork, isDropped, type Plan } from "../../model/plan.ts";
import type { SideFile } from "../../model/store.ts";
import { basename, dirname, filesUnder, join } from "../../storage/paths.ts";
import { readIfThere } from "../shared/store.ts";
import { droppedStepBlocks } from "./derived.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";
import { configOf } from "./folders.ts";
import type { ClaudeSession } from "./link.ts";

const BACKUP_NAME = /"backupFileName"\s*:\s*"([^"]+)"/g;
const CALL_OR_AGENT = /"(?:id|agentId)"\s*:\s*"([\w-]+)"/g;

/** Of the `files` in one of a session's folders, those to which only removed lines lead. */
type Unreached = (session: ClaudeSession, plan: Plan<Facts>, folder: string, files: string[]) => Set<string>;

/**
 * The backups that `/rewind` restores, the task list, and the transcripts that `SendMessage` continues, without those
 * that only removed lines lead to.
 */
export function sideFiles(session: ClaudeSession, plan: Plan<Facts>, fork: Fork): SideFile[] {
  const config = configOf(session.path), project = dirname(session.path);
  const copies = (folderOf: (id: string) => string, unreached: Unreached): SideFile[] => {
    const from = folderOf(session.id), to = folderOf(fork.id), files = filesUnder(from);
    const left = files.length ? unreached(session, plan, from, files) : new Set();
    return files.filter((file) => !left.has(file)).map((file) => ({ from: join(from, file), to: join(to, file) }));
  };
  return [
    ...config ? copies((id) => join(config, "file-history", id), unreachedBackups) : [],
    ...config ? copies((id) => join(config, "tasks", id), unreachedTasks) : [],
    ...copies((id) => join(project, id, "subagents"), unreachedSubagents),
    // A fork reads oversized outputs where they are, by their whole path.
    ...fork.inPlace ? copies((id) => join(project, id, "tool-results"), unreachedOutputs) : [],
  ];
}

function backupsIn(session: ClaudeSession, lines: readonly ClaudeMessage[]): Set<string> {
  const matches = lines.flatMap((line) => [...decodeLine(readBytes(session, line)).matchAll(BACKUP_NAME)]);
  return new Set(matches.map((match) => match[1]));
}

function unreachedBackups(session: ClaudeSession, plan: Plan<Facts>): Set<string> {
  const history = plan.sequence.filter(({ facts }) => facts.kind === "history");
  const named = backupsIn(session, history.filter((line) => isDropped(plan, line)));
  if (!named.size) return named;
  return named.difference(backupsIn(session, history.filter((line) => !isDropped(plan, line))));
}

/** A trim folds the steps of a task only once it is completed, and its log does not say which they were. */
function unreachedTasks(session: ClaudeSession, plan: Plan<Facts>, folder: string, files: string[]): Set<string> {
  const dropped = droppedStepBlocks(session, plan);
  const isCompleted = (file: string): boolean => parseObject(readIfThere(join(folder, file)))?.status === "completed";
  const folded = dropped.some(({ block }) => block.use === "log") ? files.filter(isCompleted) : [];
  const made = dropped.filter(({ block }) => block.kind === "result" && block.task !== undefined);
  return new Set([".lock", ...folded, ...made.map(({ block }) => `${block.task}.json`)]);
}

function unreachedOutputs(session: ClaudeSession, plan: Plan<Facts>): Set<string> {
  const lines = new Set(droppedStepBlocks(session, plan).map(({ message }) => message));
  const outputs = (some: readonly ClaudeMessage[]): Set<string> =>
    new Set(some.flatMap(({ facts: { outputFile } }) => outputFile ? basename(outputFile) : []));
  return outputs([...lines]).difference(outputs(session.messages.filter((line) => !lines.has(line))));
}

/** A subagent's transcript repeats the call that started it, and may itself have started others. */
function unreachedSubagents(session: ClaudeSession, plan: Plan<Facts>, folder: string, files: string[]): Set<string> {
  const dropped = droppedStepBlocks(session, plan);
  // `model-calls` records compaction requests, which repeat the whole conversation.
  const unreached = new Set(files.filter((file) => file.startsWith("model-calls/")));
  const gone = new Set(dropped.flatMap(({ message, block }) => [block.callId, message.facts.agentId]));
  gone.delete(undefined);
  if (!gone.size) return unreached;
  const read = (file: string): string => Deno.readTextFileSync(join(folder, file));
  const byAgent = Map.groupBy(files, (file) => /(?:^|\/)agent-([^/.]+)\./.exec(file)?.[1]);
  const waiting = new Map(Array.from(byAgent, ([agent, own]) => {
    const meta = own.find((file) => file.endsWith(".meta.json"));
    return [agent, meta && asString(parseObject(read(meta))?.toolUseId)];
  }));
  // A subagent may start with a copy of the conversation, whose calls are not its own.
  const outer = new Set(
    session.messages.flatMap(({ blocks, facts }) => [facts.agentId, ...blocks.map(({ callId }) => callId)]),
  );
  // The loop also visits the ids that it adds.
  for (const id of gone) {
    for (const [agent, callId] of waiting) {
      if (agent !== id && callId !== id) continue;
      waiting.delete(agent);
      for (const file of byAgent.get(agent)!) {
        unreached.add(file);
        for (const [, inner] of read(file).matchAll(CALL_OR_AGENT)) if (!outer.has(inner)) gone.add(inner);
      }
    }
  }
  return unreached;
}
