import type { SessionFile } from "../../model/session.ts";
import type { StepFile } from "../../model/store.ts";
import { basename, dirname, filesUnder, join } from "../../storage/paths.ts";
import { configOf } from "./folders.ts";
import type { ClaudeSession } from "./link.ts";

/** The folders under the Claude Code folder that have a folder for each session. */
const BY_SESSION = ["file-history", "tasks", "session-env"];

export function ownFiles({ path }: SessionFile): string[] {
  const id = basename(path, ".jsonl"), config = configOf(path), beside = join(dirname(path), id);
  if (id.startsWith("agent-")) return [path, `${beside}.meta.json`];
  if (!path.endsWith(".jsonl") || /^\.*$/.test(id)) return [path];
  // Beside a loose file, a folder of the same name may be anything.
  if (!config) return [path, join(beside, "subagents"), join(beside, "tool-results")];
  return [path, beside, ...BY_SESSION.map((folder) => join(config, folder, id)), join(config, "debug", `${id}.txt`)];
}

/** Subagents start subagents and have oversized outputs of their own, so the two folders count whole. */
export function stepFiles({ path, messages }: ClaudeSession): StepFile[] {
  const folder = join(dirname(path), basename(path, ".jsonl")), files: StepFile[] = [];
  for (const { index, facts: { outputFile, agentId } } of messages) {
    if (outputFile) files.push({ kind: "output", path: outputFile, index });
    if (agentId && /^[\w-]+$/.test(agentId)) {
      files.push({ kind: "subagent", path: `${folder}/subagents/agent-${agentId}.jsonl`, index });
    }
  }
  for (const file of filesUnder(`${folder}/tool-results`)) {
    files.push({ kind: "output", path: `${folder}/tool-results/${file}` });
  }
  for (const file of filesUnder(`${folder}/subagents`)) {
    if (!file.startsWith("model-calls/")) files.push({ kind: "subagent", path: `${folder}/subagents/${file}` });
  }
  return files;
}
