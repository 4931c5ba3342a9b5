import type { Selection } from "../../../plumbing/model/selection.ts";
import type { Session } from "../../../plumbing/model/session.ts";
import { explain } from "../../edit/explain.ts";
import { beforeAndAfter, contextChange, outcome, reportEdit, resultOfEdit } from "../../edit/outcome.ts";
import { type PreparedRemoval, prepareRemoval } from "../../edit/removal.ts";
import { removalSummary } from "../../edit/removal_summary.ts";
import { applyEdit, type Prepared } from "../../edit/run_edit.ts";
import { clip, widthOf, wrapStyled } from "../../output/columns.ts";
import { counted } from "../../output/numbers.ts";
import { bold } from "../../output/style.ts";
import type { App } from "../frame/app.ts";
import { warningLine } from "../frame/layout.ts";
import { Pager } from "../frame/pager.ts";
import type { Binding, Screen } from "../frame/screen.ts";
import { linePieces } from "../frame/scroll.ts";
import { savedScreen } from "../saved_screen.ts";
import type { Editing } from "./editor_screen.ts";
import { type Mark, tally } from "./mark.ts";

/** The diff and the warnings for these marks, from a dry run. `y` then saves them. Throws if they cannot be saved. */
export async function reviewScreen(
  app: App,
  editing: Editing,
  marks: readonly Mark[],
  notes: readonly Selection[],
): Promise<Screen> {
  const { session, flags, proposal: { rest } } = editing;
  const prepared = prepareRemoval(session, [...rest, ...marks.map(({ edit }) => edit), ...notes]);
  const record = await applyEdit(session, prepared, { ...flags, dryRun: true });
  const warnings = [...record.warnings, ...historyWarnings(session, prepared)];
  const lines = [
    contextChange(record),
    ...warnings.map(warningLine),
    ...beforeAndAfter(record),
    ...marks.length ? [`Marked: ${tally(marks)}.`] : [],
    ...removalSummary(session, prepared.edits, { mostRows: Infinity }),
  ];
  const action = actionOf(flags);
  const bindings: Binding[] = [
    { keys: ["y"], help: `Yes, ${action}`, hint: action, run: () => saveMarks(app, editing, prepared) },
    { keys: ["n", "escape"], help: "Back to the marks", hint: "back", run: () => app.pop() },
    { keys: ["q"], help: "Leave, writing nothing", hint: "discard", run: () => app.pop(app.depth - 2) },
  ];
  return new Pager(app, bold("Review"), linePieces(lines, fitted), bindings);
}

function actionOf({ explain, dryRun, inPlace }: Editing["flags"]): string {
  if (explain) return "print the pipeline";
  if (dryRun) return "finish the dry run";
  return inPlace ? "rewrite the session" : "write the fork";
}

/** A line of the diff gives up its preview rather than the remarks at its end. Other lines wrap. */
function fitted(line: string, width: number): string[] {
  if (!line.startsWith("  ")) return wrapStyled(line, width);
  const remarks = / \S*\([^(]*$/.exec(line)?.[0] ?? "";
  return [clip(line.slice(0, line.length - remarks.length), width - widthOf(remarks)) + remarks];
}

/** The editor shows turns that are not sent, so it must say when they will go unmarked. */
function historyWarnings({ turns }: Session, { edits }: Prepared): string[] {
  const unsent = turns.filter(({ messages }) => !messages.some(({ live }) => live)).length;
  if (!unsent || !edits.some(({ op, added_by }) => op === "flatten" && added_by)) return [];
  return [
    `a fork with folds holds only what is sent, so it leaves out ${counted(unsent, "compacted or abandoned turn")}`,
  ];
}

async function saveMarks(app: App, editing: Editing, prepared: PreparedRemoval): Promise<void> {
  const { session, flags } = editing;
  const record = flags.explain ? undefined : await app.during("Writing", () => applyEdit(session, prepared, flags));
  if (record) app.afterwards(() => reportEdit(session, record, flags, () => [contextChange(record)]));
  else app.afterwards(() => explain(session, prepared.selector, flags));
  editing.onSave?.();
  if (!record?.saved || flags.json || flags.resume) return app.quit();
  const report = [contextChange(record), ...record.warnings.map(warningLine), ...outcome(session, record)];
  app.replace(2, savedScreen(app, resultOfEdit(session, record), report));
}
