import { agentNamed } from "../../plumbing/agents/mod.ts";
import { type HandoffOptions, type HandoffRecord, writeHandoff } from "../../plumbing/handoff/write_handoff.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { watched } from "../cli/watched.ts";
import { counted } from "../output/numbers.ts";
import { bold } from "../output/style.ts";
import { beforeAndAfter, contextChange } from "./outcome.ts";

/** Writes a hand-off for a command, stopped cleanly by a signal. */
export function saveHandoff(session: Session, options: HandoffOptions): Promise<HandoffRecord> {
  return watched("writing", ({ settings, signal }) => writeHandoff(session, { ...options, settings, signal }));
}

/** What a hand-off carried. */
export function handoffSummary(source: Session, record: HandoffRecord): string[] {
  const carried = [
    counted(record.prompts, "prompt"),
    counted(record.answers, "answer"),
    counted(record.steps, "step or log of steps", "steps or logs of steps"),
  ];
  return [
    `${source.agent.label} → ${bold(agentNamed(record.new_agent)!.label)}`,
    contextChange(record),
    ...beforeAndAfter(record),
    `  Carried    ${carried.join(", ")}`,
    `  Left out   thinking, and the instructions of ${source.agent.label}`,
  ];
}
