import type { Selection } from "../../../plumbing/model/selection.ts";
import type { Session } from "../../../plumbing/model/session.ts";
import { stepAt } from "../../../plumbing/model/steps.ts";
import type { Cut } from "../../../plumbing/pick/stale/cut.ts";
import { isMarkOp, type Mark, type MarkEdit } from "./mark.ts";

/** What the editor opens with. */
export interface Proposal {
  readonly marks: readonly Mark[];
  /** The edits that no row shows, such as mends. They are saved with the marks. */
  readonly rest: readonly Selection[];
  /** Shows the marked rows inside their turns, and starts at the first. */
  readonly reveal?: boolean;
  /** Said on the status line at the start. */
  readonly remark?: string;
}

export const NO_PROPOSAL: Proposal = { marks: [], rest: [] };

/** As many as `pare suggest` lists. */
const SUGGESTED = 5;

const TRIM_ADVICE: Readonly<Record<string, string>> = {
  "old-step": "an older step",
  "old-log": "an older log, which is written again",
  "narration": "said between calls, and kept in their log",
  "old-answer": "an older answer, of which the opening stays",
  "old-prompt": "an older prompt, of which the opening stays",
  "old-report": "an older report, of which the findings stay",
  "long-result": "a long result, of which a part stays",
  "repeated": "the same text comes again",
  "skill": "the agent can load this again",
  "old-image": "an older image",
  "old-output": "older output, of which the opening stays",
  "snapshot": "a file as it was then",
  "superseded": "out of date",
  "listing": "the agent sends this list afresh",
  "thinking": "earlier thinking",
} satisfies Record<Cut["reason"], string>;

/** The best of `pare suggest`, as marks. What went wrong is dropped. What is merely large is folded, to be recalled. */
export async function suggestedProposal(session: Session): Promise<Proposal> {
  const { suggestions } = await import("../../../plumbing/pick/suggest/suggestions.ts");
  const marks = suggestions(session).slice(0, SUGGESTED).flatMap(({ message, triggers }): Mark[] => {
    const advice = triggers.map(({ reason }) => reason).join("; ");
    const isOnlyLarge = triggers.every(({ id }) => id === "high_token_cost");
    // Marking the message as a whole would take its turn along.
    if (!isOnlyLarge) {
      return message.blocks.map((_, block) => ({ edit: { op: "drop", index: message.index, block }, advice }));
    }
    const calls = message.blocks.flatMap((_, at) => stepAt(session, message, at)?.call ?? []);
    return calls.map((call) => ({ edit: { op: "fold", index: call.message.index, block: call.at }, advice }));
  });
  return { marks, rest: [], reveal: true };
}

/** A trim's selection as marks. */
export function trimProposal(selection: readonly Selection[]): Proposal {
  const marks = selection.filter(isMarkEdit).map((edit: MarkEdit) => ({
    edit,
    advice: TRIM_ADVICE[edit.reason!] ?? edit.reason,
  }));
  const remark = marks.length ? undefined : "A trim finds no old tool traffic to spare here.";
  return { marks, rest: selection.filter((record) => !isMarkEdit(record)), remark };
}

function isMarkEdit(record: Selection): record is Selection & MarkEdit {
  return typeof record === "object" && "index" in record && isMarkOp(record.op);
}
