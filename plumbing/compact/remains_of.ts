import { buildFork } from "../fork/build_fork.ts";
import { verifyFork } from "../fork/verify_fork.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Part } from "../model/block.ts";
import type { HistoryLine, Remains } from "../model/extension.ts";
import type { Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { currentBranch } from "../read/current_branch.ts";
import { changedFiles, retell, type Said } from "./retell.ts";

/** What a finished plan leaves of a session. It is built and checked as a fork is, and nothing is written. */
export function remainsOf(source: Session, plan: Plan): Remains {
  const records: Json[] = [];
  const built = buildFork(source, plan, { id: source.id, recallTool: true }, (line) => {
    records.push(parseObject(typeof line === "string" ? line : decodeLine(line)) ?? {});
  });
  verifyFork(source, plan, built);
  const { session: fork, origins } = built;
  const lines = fork.thread.map((message) => ({
    message,
    record: records[message.index],
    origin: origins[message.index],
  }));
  return { source, plan, fork, lines, retold: () => retold(source, lines) };
}

function retold(source: Session, lines: readonly HistoryLine[]): string {
  const said = ({ kind, use, text }: Part): Said[] => {
    if (use === "summary") return [{ speaker: "summary", text }];
    return kind === "prompt" || kind === "answer" ? [{ speaker: kind === "prompt" ? "user" : "assistant", text }] : [];
  };
  const conversation = retell(lines.flatMap(({ record }) => source.agent.format.parts(record).flatMap(said)));
  const files = changedFiles(currentBranch(source));
  return files.length ? `${conversation}\n\nFiles that were changed:\n${files.join("\n")}` : conversation;
}
