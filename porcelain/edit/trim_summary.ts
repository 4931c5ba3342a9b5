import { threadPlaces } from "../../plumbing/model/bodies.ts";
import { isSpoken } from "../../plumbing/model/describe_message.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { counted } from "../output/numbers.ts";
import { dim } from "../output/style.ts";
import { beforeAndAfter, contextChange } from "./before_and_after.ts";

/** What a trim did, for a person. */
export function trimSummary(session: Session, edits: readonly Edit[], record: ForkRecord): string[] {
  if (!edits.length) return ["Nothing to trim: the session has no old tool traffic to spare. It is unchanged."];
  const blocks = threadPlaces(session).map(({ block }) => block);
  const having = (kind: string): number =>
    blocks.filter((block) => block.kind === kind && (kind === "call" || isSpoken(block))).length;
  const made = (op: Edit["op"], ...reasons: string[]): number =>
    edits.filter((edit) => edit.op === op && reasons.includes(edit.reason)).length;
  const folded = made("fold", "old-step"), shortened = made("stub", "old-step", "old-report", "old-output");
  const unsent = session.messages.length - session.thread.length;
  const rows: [string, (string | 0 | false)[]][] = [
    ["Kept", [
      counted(having("prompt"), "prompt"),
      counted(having("answer"), "answer"),
      blocks.some(({ use }) => use === "summary") && "the summary",
      having("call") > folded && counted(having("call") - folded, "step"),
    ]],
    ["Folded", [folded && `${counted(folded, "older step")}, one line each`]],
    ["Shortened", [shortened && counted(shortened, "older report or output", "older reports and outputs")]],
    ["Removed", [
      made("drop", "thinking") && "thinking",
      made("stub", "old-image") && counted(made("stub", "old-image"), "old image"),
      made("stub", "snapshot") + made("drop", "superseded") && "stale reminders and file snapshots",
      unsent && `${counted(unsent, "line")} never sent`,
    ]],
    ["Mended", [edits.some(({ op }) => op === "mend") && "damage that the source has"]],
  ];
  return [
    contextChange(record),
    "",
    ...beforeAndAfter(record),
    "",
    ...rows.filter(([, items]) => items.some(Boolean)).map(([label, items]) =>
      `  ${label.padEnd(10)} ${items.filter(Boolean).join(", ")}`
    ),
    ...folded || shortened ? [dim("  The agent gets any of it back with `pare recall`, while the source exists.")] : [],
  ];
}
