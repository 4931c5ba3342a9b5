import { HANDOFF_TARGETS } from "../../../plumbing/handoff/write_handoff.ts";
import type { Agent } from "../../../plumbing/model/agent.ts";
import type { SessionFile } from "../../../plumbing/model/session.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { trimOptions } from "../../edit/flags.ts";
import { outcome, resultOfEdit } from "../../edit/outcome.ts";
import { handoffSummary, saveHandoff } from "../../edit/run_handoff.ts";
import { plainLine } from "../../output/plain.ts";
import { print } from "../../output/print.ts";
import { bold, cyan } from "../../output/style.ts";
import type { App } from "../frame/app.ts";
import { warningLine } from "../frame/layout.ts";
import { Pager } from "../frame/pager.ts";
import type { Binding, Screen } from "../frame/screen.ts";
import { linePieces } from "../frame/scroll.ts";
import { savedScreen } from "../saved_screen.ts";

/** Asks which agent goes on with a session, and writes the hand-off as the command does without flags. */
export function handoffScreen(app: App, file: SessionFile, title: string): Screen {
  const targets = HANDOFF_TARGETS.filter((agent) => agent !== file.agent);
  const choices = targets.map((agent, at): Binding => ({
    keys: [String(at + 1)],
    help: `Hand it to ${agent.label}`,
    hint: agent.name,
    run: () => app.during("Writing", () => handOff(app, file, agent)),
  }));
  const lines = [
    plainLine(title),
    "",
    "Which agent goes on with it? The source stays as it is.",
    "",
    ...targets.map(({ mark, label }, at) => `  ${cyan(String(at + 1))}  ${mark} ${label}`),
  ];
  return new Pager(app, bold("Hand off"), linePieces(lines), choices);
}

async function handOff(app: App, file: SessionFile, { name: to }: Agent): Promise<void> {
  const session = await readSession(file, { liveOnly: true });
  const record = await saveHandoff(session, { ...await trimOptions({}), to });
  const report = [...handoffSummary(session, record), ...outcome(session, record)];
  app.afterwards(() => print(...report));
  app.replace(1, savedScreen(app, resultOfEdit(session, record), [...record.warnings.map(warningLine), ...report]));
}
