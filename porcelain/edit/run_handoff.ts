import {
  HANDOFF_TARGETS,
  type HandoffOptions,
  type HandoffRecord,
  writeHandoff,
} from "../../plumbing/handoff/write_handoff.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { Resumable } from "../cli/resume_session.ts";
import { watched } from "../cli/watched.ts";
import { counted } from "../output/numbers.ts";
import { bold } from "../output/style.ts";
import { beforeAndAfter, contextChange, DRY_RUN_LINE, writtenLines } from "./outcome.ts";

/** Writes a hand-off for a command, stopped cleanly by a signal. */
export function saveHandoff(session: Session, options: HandoffOptions): Promise<HandoffRecord> {
  return watched("writing", ({ settings, signal }) => writeHandoff(session, { ...options, settings, signal }));
}

export function resumableOfHandoff({ new_agent, new_path, new_session_id, cwd }: HandoffRecord): Resumable {
  return { agent: HANDOFF_TARGETS.find(({ name }) => name === new_agent)!, path: new_path, id: new_session_id, cwd };
}

/** What a hand-off carried, where it is, and how to go on with it. */
export function handoffReport(source: Session, record: HandoffRecord): string[] {
  const written = resumableOfHandoff(record);
  const carried = [
    counted(record.prompts, "prompt"),
    counted(record.answers, "answer"),
    counted(record.steps, "step or log of steps", "steps or logs of steps"),
  ];
  const summary = [
    `${source.agent.label} → ${bold(written.agent.label)}`,
    contextChange(record),
    ...beforeAndAfter(record),
    `  Carried    ${carried.join(", ")}`,
    `  Left out   thinking, and the instructions of ${source.agent.label}`,
    "",
  ];
  return [...summary, ...record.dry_run ? [DRY_RUN_LINE] : writtenLines(source, written)];
}
