import { wrapNote } from "../model/note.ts";
import type { Addition } from "../model/plan.ts";
import type { LogLine } from "./entry.ts";
import type { Item } from "./items.ts";
import type { LogPart } from "./parts_of.ts";
import { GAP, printLog } from "./print_log.ts";
import { printState, type WorkState } from "./state/state.ts";

interface Setting {
  /** The last log of a session tells how to recall, and has the state. */
  readonly isLast: boolean;
  readonly state: WorkState | undefined;
  /** The most bytes of a result that the client sends whole. */
  readonly longest: number;
  readonly commandOf: (items: readonly Item[]) => string;
}

/** A call's target is cut after 400 characters, and a log's must stay whole. */
const LONGEST_COMMAND = 380;
/** Parts are packed by an estimate, and each log has a heading of its own. */
const FILL = 0.9;

/** One log, or several if one would be too long. */
export function logTexts(parts: readonly LogPart[], setting: Setting): Addition[] {
  const { isLast, longest, commandOf } = setting, state = isLast ? setting.state : undefined;
  const log = printLog(parts.flatMap(({ lines }) => lines), isLast), command = commandOf(parts.map(({ item }) => item));
  const split = (groups: readonly (readonly LogPart[])[]): Addition[] =>
    groups.flatMap((group, at) => logTexts(group, { ...setting, isLast: isLast && at === groups.length - 1 }));
  const excess = Math.max(overrun(wrapNote(log), longest), command.length / LONGEST_COMMAND);
  const groups = excess <= 1 ? [] : parts.length > 1 ? packed(parts, excess / FILL) : divided(parts[0]);
  if (groups.length) return split(groups);
  const closed = (state?: WorkState): string =>
    wrapNote([log, state && printState(state)].filter(Boolean).join("\n")).toWellFormed();
  let output = closed(state);
  if (!state || overrun(output, longest) <= 1) return [{ kind: "step", command, output }];
  if (parts.length > 1) return split([parts.slice(0, -1), parts.slice(-1)]);
  for (let count = state.passages.length - 1; count >= -1 && overrun(output, longest) > 1; count--) {
    output = closed(count < 0 ? undefined : { ...state, passages: state.passages.slice(0, count) });
  }
  return [{ kind: "step", command, output }];
}

/** How many times `longest` bytes a text has, if it may have too many. */
function overrun(text: string, longest: number): number {
  return 3 * text.length <= longest ? 0 : new TextEncoder().encode(text).length / longest;
}

/** Groups that each have at most one part in `count` of the whole, where the parts allow it. */
function packed(parts: readonly LogPart[], count: number): LogPart[][] {
  const sizes = parts.map(({ lines }) => lines.reduce((sum, line) => sum + sizeOf(line), 1));
  const room = sizes.reduce((sum, size) => sum + size) / count, groups: LogPart[][] = [];
  let left = 0;
  for (const [at, part] of parts.entries()) {
    if (sizes[at] > left) {
      groups.push([]);
      left = room;
    }
    groups.at(-1)!.push(part);
    left -= sizes[at];
  }
  return groups;
}

function sizeOf(line: LogLine): number {
  if (line.kind === "unlisted") return 0;
  return line.kind === "narration" ? line.text.length : line.subject.length + line.excerpt.join(GAP).length + 10;
}

/** One item that is too long by itself: an older list becomes two logs with the same call, and an excerpt shrinks. */
function divided({ item, lines }: LogPart): LogPart[][] {
  const half = Math.floor(lines.length / 2), [line] = lines;
  if (half) return [[{ item, lines: lines.slice(0, half) }], [{ item, lines: lines.slice(half) }]];
  if (!line || !("excerpt" in line) || !line.excerpt.length) return [];
  const excerpt = line.excerpt.slice(0, Math.floor(line.excerpt.length * FILL));
  return [[{ item, lines: [{ ...line, isWhole: false, excerpt }] }]];
}
