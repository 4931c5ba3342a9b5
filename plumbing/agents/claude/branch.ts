import type { Fault } from "../../model/fault.ts";
import { MessageSet } from "../../model/message_set.ts";
import { withReach } from "../shared/parents.ts";
import { type Chain, lastLine, lastPointer } from "./chain.ts";
import { type ClaudeMessage, isTyped } from "./describe.ts";
import { withParallels } from "./parallels.ts";
import { type Walk, walkFrom } from "./walk.ts";
import { type LoadedWindow, loadedWindow } from "./window.ts";

/** What a resume loads, and what it would load if no link were broken. */
export interface Branch extends Pick<Walk, "bridges"> {
  /** In the order in which they are sent. */
  readonly lines: readonly ClaudeMessage[];
  /** Those of them that damage cuts off. */
  readonly stranded: ReadonlySet<ClaudeMessage>;
  /** The leaf's ancestors. The other lines are loaded as parts of parallel calls, or were carried over. */
  readonly onPath: MessageSet;
  readonly faults: readonly Fault[];
}

/** The line from which a resume starts, if any. */
interface Leaf {
  readonly leaf?: ClaudeMessage;
  readonly fault?: Fault;
}

export function branchOf(messages: readonly ClaudeMessage[], chain: Chain): Branch {
  const window = loadedWindow(messages, chain), { recent, carried, whole, anchor } = window;
  const { leaf, fault } = leafOf(messages, window);
  const { path, onPath, stranded, bridges, breaks } = walkFrom(leaf, messages, chain, window);
  const lines = withParallels(path, onPath, recent, chain.ids, stranded);
  const faults = [
    ...fault ? [fault] : [],
    ...withReach(breaks, lines.length, stranded.size),
    ...missingKeptLine(chain, window),
  ];
  if (!carried.size) return { lines, stranded, bridges, onPath, faults };

  const standing = leaf === anchor ? upToPointer([...carried], messages) : upToRewind(carried, path, chain);
  if (!whole || stranded.has(anchor!)) {
    for (const line of standing) stranded.add(line);
  }
  // Without their anchor, they follow the boundary.
  const at = Math.max(lines.indexOf(anchor!), 0) + 1;
  return { lines: lines.slice(0, at).concat(standing, lines.slice(at)), stranded, bridges, onPath, faults };
}

/** The last line, unless the last pointer names a line that it does not descend from. */
function leafOf(messages: readonly ClaudeMessage[], { recent, parentOf, find }: LoadedWindow): Leaf {
  if (!recent.length) return {};
  const last = lastLine(recent, parentOf)!, pointer = lastPointer(messages);
  if (!pointer || pointer.index < recent[0].index) return { leaf: last };
  const { target, explicit } = pointer.facts, named = find(target ?? "");
  const overrules = explicit === true && last.index < pointer.index;
  // A pointer without a target goes back to before the first line.
  const applies = target === undefined ? overrules : named !== undefined;
  if (!applies) return { leaf: last };

  const passed = new Set<ClaudeMessage>();
  let line: ClaudeMessage | undefined = last;
  while (line && line !== named && !passed.has(line)) {
    passed.add(line);
    line = parentOf(line);
  }
  if (line === named && !overrules) return { leaf: last };
  const missesSpeech = passed.values().some(({ role, index }) => role !== "system" && index > (named?.index ?? -1));
  if (!missesSpeech) return { leaf: named };
  const message = `the session resumes from ${named ? `@${named.index}` : "nothing"}, not from its last line`;
  return { leaf: named, fault: { code: "leaf-behind", severity: "error", index: pointer.index, message } };
}

function missingKeptLine({ boundary }: Chain, { carried, whole }: LoadedWindow): Fault[] {
  if (!boundary || whole) return [];
  const message = "the compaction keeps a line that is not in the file";
  // If none of them is there, the client sends all that the file has.
  const severity = carried.size ? "error" : "warning";
  return [{ code: "missing-kept-line", severity, index: boundary.index, message }];
}

/** The carried lines up to the one that a rewind's pointer names, or all if it names none of them. */
function upToPointer(carried: ClaudeMessage[], messages: readonly ClaudeMessage[]): ClaudeMessage[] {
  const { target, explicit } = lastPointer(messages)?.facts ?? {};
  const at = explicit ? carried.findIndex(({ id }) => id === target) : -1;
  return at < 0 ? carried : carried.slice(0, at + 1);
}

/** The carried lines without the turns that were rewound, if the conversation goes on from the middle of them. */
function upToRewind(
  carried: ReadonlySet<ClaudeMessage>,
  path: readonly ClaudeMessage[],
  chain: Chain,
): ClaudeMessage[] {
  const lines = [...carried], continued = path.map(chain.parentOf).find((parent) => parent && carried.has(parent));
  if (!continued) return lines;
  const from = lines.indexOf(continued), nextPrompt = lines.findIndex((line, at) => at > from && isTyped(line));
  return nextPrompt < 0 ? lines : lines.slice(0, nextPrompt);
}
