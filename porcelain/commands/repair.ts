import { PareError } from "../../plumbing/errors.ts";
import { type Fault, FAULT_KINDS, isMended } from "../../plumbing/model/fault.ts";
import { findRepairs } from "../../plumbing/pick/pick_repairs.ts";
import { type Removal, removalsOf } from "../../plumbing/plan/removals.ts";
import { partRecords } from "../../plumbing/read/part_records.ts";
import { listMessages } from "../../plumbing/write/fork_record.ts";
import { chooseSession, loadSession } from "../cli/choose_session.ts";
import { command } from "../cli/command.ts";
import { explain } from "../edit/explain.ts";
import { editFlags, inPlaceFlag, repairFlags, repairWords } from "../edit/flags.ts";
import { contextChange, reportEdit } from "../edit/outcome.ts";
import { applyEdit, prepare } from "../edit/run_edit.ts";
import { faultParagraphs } from "../output/fault_lines.ts";
import { counted } from "../output/numbers.ts";

const NOUNS: Partial<Record<Removal["kind"], string>> = {
  thinking: "thinking block",
  injected: "injected text",
  image: "image or PDF",
  unreadable: "unreadable line",
};

/** The reasons that are no fault's code. */
const REASONS: Record<string, string> = {
  "thinking": "as asked",
  "stale-thinking": "the API refuses it once anything before it has changed",
  "tool-pair": "part of a mended step",
  "dead-branch": "an abandoned branch, which a resume would otherwise take",
  "not-live": "no longer sent to the model, and still in the source",
  "bookkeeping": "a recorded error, or a second copy of what goes",
  "refused": "the API's error",
};

export default command({
  args: "[SESSION]",
  description:
    "Mends a session that does not resume, or resumes without part of its history. It writes a fork, keeps all that\n" +
    "can be kept and lists what it removes. A session that resumes whole is left alone. --dry-run only reports.\n" +
    "Exits with 1 if there is an error that it cannot mend.",
  examples: ["pare repair 1e0a84da --dry-run", "pare repair 1e0a84da", "pare repair 1e0a84da --drop-thinking --resume"],
  flags: { ...repairFlags, inPlace: inPlaceFlag, ...editFlags },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name);
    if (flags.explain) return explain(file, { command: "pick-repairs", flags: repairWords(flags) }, flags);
    const session = await partRecords(await loadSession(file, { quiet: true }));
    const { edits, mended, left } = findRepairs(session, flags);
    const beyond = left.filter(({ severity }) => severity === "error"), [first] = beyond;
    if (first && !edits.length) {
      const cause = `${session.path} cannot be mended: at @${first.index}, ${first.message}`;
      throw new PareError("cannot-mend", cause, FAULT_KINDS[first.code].remedy);
    }
    const prepared = prepare(session, edits), written = await applyEdit(session, prepared, flags);
    const removed = edits.length ? removalsOf(session, prepared) : [];
    const warnings = [...beyond.map(({ index, message }) => `cannot mend @${index}: ${message}`), ...written.warnings];
    if (beyond.length) Deno.exitCode = 1;
    const record = { ...written, warnings, mended, removed };
    const summary = (): string[] => [
      ...faultParagraphs(mended).flatMap((lines) => [...lines, ""]),
      ...losses(removed),
      contextChange(record),
    ];
    await reportEdit(session, record, flags, () => edits.length ? summary() : nothingToDo(left));
  },
});

function losses(removed: readonly Removal[]): string[] {
  if (!removed.length) return ["Nothing is removed."];
  return [...Map.groupBy(removed, ({ change, kind, reason }) => `${change} ${kind} ${reason}`).values()].map((all) => {
    const [{ change, kind, reason }] = all, indices = [...new Set(all.map(({ index }) => index))];
    const what = kind === "image" && all.length > 1
      ? `${all.length} images or PDFs`
      : counted(all.length, NOUNS[kind] ?? kind);
    const done = change === "dropped" ? `Removed ${what}` : `Replaced ${what} by a reference for \`pare recall\``;
    return `${done} (${REASONS[reason] ?? reason}): ${listMessages(indices)}`;
  });
}

function nothingToDo(left: readonly Fault[]): string[] {
  if (!left.length) return ["Nothing to repair: the session has no faults. It is unchanged."];
  const mendable = left.filter((fault) => isMended(fault, true));
  return [
    ...faultParagraphs(left).flatMap((lines) => [...lines, ""]),
    "Nothing to repair: the session has no errors. It is unchanged.",
    ...mendable.length ? [`To mend its ${counted(mendable.length, "warning")} all the same, add --warnings.`] : [],
  ];
}
