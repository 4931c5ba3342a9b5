import { mayHoldReferences } from "../../plumbing/archive/references_in.ts";
import { PareError } from "../../plumbing/errors.ts";
import { type Fault, FAULT_KINDS, isMended } from "../../plumbing/model/fault.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { checkSession } from "../../plumbing/read/check_session.ts";
import { lineNumbers } from "../../plumbing/read/line_numbers.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command, jsonFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { commandLine, pathWord } from "../inspect/command_line.ts";
import { faultParagraphs, type PlacedFault } from "../output/fault_lines.ts";
import { notify } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { print, printJson } from "../output/print.ts";
import { bold, green } from "../output/style.ts";

export default command({
  args: "[SESSION...]",
  description:
    "Reports what would keep a session from resuming whole: where it is, what it does, and the remedy. It changes\n" +
    "nothing, and exits with 1 if there are errors. A session with only warnings usually resumes as it is.",
  examples: [
    "pare fsck 1e0a84da",
    "pare fsck --json ~/.codex/sessions/2026/*/*/*.jsonl | jq -r '.[].code' | sort | uniq -c",
  ],
  flags: { json: jsonFlag, ...sessionFlags },
  async run(flags, names): Promise<void> {
    const records: object[] = [];
    for (const name of names.length ? names : [undefined]) {
      try {
        const session = await loadChosen(flags, name, { quiet: true, liveOnly: true });
        const faults = await faultsOf(session);
        if (faults.some(({ severity }) => severity === "error")) Deno.exitCode = 1;
        if (!flags.json) print(...describe(session, faults));
        for (const fault of faults) {
          const { effect, remedy } = FAULT_KINDS[fault.code];
          records.push({ path: session.path, session_id: session.id, ...fault, effect, remedy });
        }
      } catch (error) {
        // One file that is no session does not keep the others from being checked.
        if (!(error instanceof PareError) || names.length < 2) throw error;
        notify(error.message);
        Deno.exitCode = 1;
      }
    }
    if (flags.json) printJson(records);
  },
});

async function faultsOf(session: Session): Promise<PlacedFault[]> {
  const faults = [...checkSession(session), ...await deadReferencesOf(session)];
  const lines = lineNumbers(session, faults.map(({ index }) => index));
  return faults.map((fault, at) => ({ ...fault, line: lines[at] }));
}

/** Most sessions have no references, and need not load what follows them. */
async function deadReferencesOf(session: Session): Promise<Fault[]> {
  if (!session.thread.some(({ blocks }) => blocks.some(mayHoldReferences))) return [];
  const { deadReferences } = await import("../../plumbing/recall/dead_references.ts");
  return deadReferences(session, await currentSettings());
}

function describe(session: Session, faults: readonly PlacedFault[]): string[] {
  const path = plainLine(session.agent.store.database?.holds(session.path) ? pathWord(session) : session.path);
  if (!faults.length) return [`${path}: ${green("no faults")}`];
  const errors = faults.filter(({ severity }) => severity === "error").length;
  return [
    bold(`${path}: ${counted(errors, "error")}, ${counted(faults.length - errors, "warning")}`),
    ...faultParagraphs(faults).flatMap((lines) => ["", ...lines.map((line) => `  ${line}`)]),
    ...nextStep(session, faults),
  ];
}

/** A command is named only if it would do something. */
function nextStep(session: Session, faults: readonly Fault[]): string[] {
  const line = commandLine(pathWord(session), {});
  if (faults.some(({ code }) => code === "missing-base")) return [];
  if (faults.some((fault) => isMended(fault))) return ["", `To mend it in a fork: ${line(["repair"])}`];
  if (faults.some(({ code }) => code === "too-long")) return ["", `To see what takes the room: ${line(["info"])}`];
  if (!faults.some((fault) => isMended(fault, true))) return [];
  return ["", `It resumes as it is. To mend the warnings in a fork: ${line(["repair"], ["--warnings"])}`];
}
