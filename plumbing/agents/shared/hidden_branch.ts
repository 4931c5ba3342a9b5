import type { Fault } from "../../model/fault.ts";
import { MessageSet } from "../../model/message_set.ts";
import type { Message } from "../../model/session.ts";

/** A line beside the path, with where its branch starts and how many prompts lead to it from there. */
interface Tip<Facts> {
  readonly line: Message<Facts>;
  readonly start: Message<Facts>;
  readonly prompts: number;
}

/**
 * Two clients that have one session open each append a branch, and a resume takes the one that was written last. This
 * warns if that leaves out most of the work. `lines` are in file order, and `path` runs from the root to the leaf.
 */
export function hiddenBranch<Facts>(
  lines: readonly Message<Facts>[],
  path: readonly Message<Facts>[],
  parentOf: (line: Message<Facts>) => Message<Facts> | undefined,
  wasChosen: (after: Message<Facts>) => boolean,
): Fault[] {
  const onPath = new MessageSet(lines, path), tips = new Map<Message<Facts>, Tip<Facts>>();
  let longest: Tip<Facts> | undefined;
  for (const line of lines) {
    const parent = onPath.has(line) ? undefined : parentOf(line);
    const before = parent && (onPath.has(parent) ? { start: parent, prompts: 0 } : tips.get(parent));
    if (!before) continue;
    const tip = { line, start: before.start, prompts: before.prompts + Number(isPrompt(line)) };
    tips.set(line, tip);
    if (line.blocks.length && tip.prompts >= (longest?.prompts ?? 2)) longest = tip;
  }
  if (!longest) return [];
  const rest = path.slice(path.indexOf(longest.start) + 1), prompts = rest.filter(isPrompt).length;
  if (!prompts || longest.prompts <= 2 * prompts || wasChosen(longest.line)) return [];
  const message = `its branch hides one of ${longest.prompts} prompts, which ends at @${longest.line.index}`;
  return [{ code: "hidden-branch", severity: "warning", index: rest[0].index, message, follows: longest.line.index }];
}

function isPrompt({ blocks }: Message): boolean {
  return blocks.some(({ kind }) => kind === "prompt");
}
