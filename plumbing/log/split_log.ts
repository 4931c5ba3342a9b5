import { wrapNote } from "../model/note.ts";
import type { LogLine } from "./entry.ts";
import type { Item } from "./items.ts";
import type { LogPart } from "./parts_of.ts";
import { writeLog } from "./log_text.ts";

interface LogText {
  readonly command: string;
  readonly output: string;
}

interface Setting {
  /** The last of the logs tells how to search. */
  readonly teaches: boolean;
  /** The most bytes of a result that the client sends whole. */
  readonly longest?: number;
  readonly commandOf: (items: readonly Item[]) => string;
}

/** For a client with no limit of its own. A later trim reads and writes a log whole. */
const LONGEST_LOG = 40_000;
/** A call's target is cut after 400 characters, and a log's must stay whole. */
const LONGEST_COMMAND = 380;
/** Parts are packed by an estimate, and each log has a heading of its own. */
const FILL = 0.9;

/** One log, or several if one would be too long. */
export function logTexts(parts: readonly LogPart[], setting: Setting): LogText[] {
  const { teaches, longest = LONGEST_LOG, commandOf } = setting, lines = parts.flatMap(({ lines }) => lines);
  const output = wrapNote(writeLog(lines, teaches)), command = commandOf(parts.map(({ item }) => item));
  const excess = Math.max(Buffer.byteLength(output) / longest, command.length / LONGEST_COMMAND);
  if (excess <= 1) return [{ command, output }];
  const groups = parts.length > 1 ? packed(parts, excess / FILL) : divided(parts[0]);
  if (!groups.length) return [{ command, output }];
  return groups.flatMap((group, at) => logTexts(group, { ...setting, teaches: teaches && at === groups.length - 1 }));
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
  return line.kind === "narration" ? line.text.length : line.subject.length + line.excerpt.join(" … ").length + 10;
}

/** One item that is too long by itself: an older list becomes two logs with the same call, and an excerpt shrinks. */
function divided({ item, lines }: LogPart): LogPart[][] {
  const half = Math.floor(lines.length / 2), [line] = lines;
  if (half) return [[{ item, lines: lines.slice(0, half) }], [{ item, lines: lines.slice(half) }]];
  if (!line || !("excerpt" in line) || !line.excerpt.length) return [];
  return [[{
    item,
    lines: [{ ...line, isWhole: false, excerpt: line.excerpt.slice(0, Math.floor(line.excerpt.length * FILL)) }],
  }]];
}
