import type { Fault } from "../../model/fault.ts";
import { withReach } from "../shared/parents.ts";
import { type CallFinder, type Chain, lastLine } from "./chain.ts";
import { type ClaudeMessage, isTyped } from "./describe.ts";
import { type Branch, walkFrom } from "./walk.ts";
import { type LoadedWindow, loadedWindow } from "./window.ts";

export function branchOf(messages: readonly ClaudeMessage[], chain: Chain, findCall: CallFinder): Branch {
  const window = loadedWindow(messages, chain), { recent, carried, whole, anchor } = window;
  const { leaf, fault } = leafOf(window, chain);
  const walk = walkFrom(leaf, messages, chain, window), { stranded } = walk;
  const lines = withParallels(walk, recent, chain, findCall);
  const faults = [
    ...fault ? [fault] : [],
    ...withReach(walk.faults, lines.length, stranded.size),
    ...missingKeptLine(chain, window),
  ];
  if (!carried.size) return { ...walk, lines, faults };

  const continued = walk.lines.map(chain.parentOf).find((parent) => parent && carried.has(parent));
  const standing = leaf === anchor ? upToPointer([...carried], chain) : upToRewind([...carried], continued);
  if (!whole || stranded.has(anchor!)) {
    for (const line of standing) stranded.add(line);
  }
  // Without their anchor, they follow the boundary.
  const at = Math.max(lines.indexOf(anchor!), 0) + 1;
  return { ...walk, lines: lines.slice(0, at).concat(standing, lines.slice(at)), faults };
}

/** The line from which a resume starts: the last, unless the last pointer names one that it does not descend from. */
function leafOf({ recent, parentOf, find }: LoadedWindow, { pointer }: Chain): { leaf?: ClaudeMessage; fault?: Fault } {
  if (!recent.length) return {};
  const last = lastLine(recent, parentOf)!;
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
function upToPointer(carried: ClaudeMessage[], { pointer }: Chain): ClaudeMessage[] {
  const at = pointer?.facts.explicit ? carried.findIndex(({ id }) => id === pointer.facts.target) : -1;
  return at < 0 ? carried : carried.slice(0, at + 1);
}

/** The carried lines without the turns that were rewound, if the conversation goes on from the middle of them. */
function upToRewind(carried: ClaudeMessage[], continued: ClaudeMessage | undefined): ClaudeMessage[] {
  if (!continued) return carried;
  const from = carried.indexOf(continued), nextPrompt = carried.findIndex((line, at) => at > from && isTyped(line));
  return nextPrompt < 0 ? carried : carried.slice(0, nextPrompt);
}

function answeredBy({ blocks: [first] }: ClaudeMessage): string | undefined {
  return first?.kind === "result" ? first.callId : undefined;
}

/**
 * The path with what the client loads beside it: the other calls of its responses, their results, and the hook
 * attachments that hang off those. `recent` are the lines since the last compaction.
 */
function withParallels(
  { lines: path, onPath, stranded }: Branch,
  recent: readonly ClaudeMessage[],
  { ids }: Chain,
  findCall: CallFinder,
): readonly ClaudeMessage[] {
  const beside = recent.filter((line) => !onPath.has(line) && line.facts.kind !== "silent");
  if (!beside.length) return path;
  // Each line is loaded through an owner: the first path line of its response.
  const responses = new Map<string | null, ClaudeMessage>(), owners = new Map<ClaudeMessage, ClaudeMessage>();
  const extras = new Map<ClaudeMessage, ClaudeMessage[]>();
  const asked = new Set(beside.map(answeredBy)), answered = new Set<string | undefined>();
  for (const line of path) {
    if (line.response !== null && !responses.has(line.response)) responses.set(line.response, line);
    for (const { kind, callId } of line.blocks) if (kind === "result" && asked.has(callId)) answered.add(callId);
  }
  const ownerOf = (line: ClaudeMessage | undefined): ClaudeMessage | undefined => {
    const callId = line && answeredBy(line), member = callId === undefined ? line : findCall(callId);
    return member && member.index >= recent[0].index ? responses.get(member.response) : undefined;
  };
  const ownerOfHook = (hook: ClaudeMessage): ClaudeMessage | undefined => {
    let parent = ids.get(hook.parentId ?? "");
    for (let hops = 0; parent?.facts.kind === "hook" && onPath.has(parent) && hops < 100; hops++) {
      parent = ids.get(parent.parentId ?? "");
    }
    return parent && (onPath.has(parent) ? ownerOf(parent) : owners.get(parent));
  };
  for (const line of beside) {
    const callId = answeredBy(line);
    if (callId !== undefined && answered.has(callId)) continue;
    const owner = line.facts.kind === "hook" ? ownerOfHook(line) : ownerOf(line);
    if (!owner) continue;
    owners.set(line, owner);
    answered.add(callId);
    extras.getOrInsert(owner, []).push(line);
    if (stranded.has(owner)) stranded.add(line);
  }
  return extras.size ? merged(path, extras) : path;
}

/** Each response's extra lines go in by file order, and before the next response. */
function merged(path: readonly ClaudeMessage[], extras: ReadonlyMap<ClaudeMessage, ClaudeMessage[]>): ClaudeMessage[] {
  const lines: ClaudeMessage[] = [];
  let waiting: ClaudeMessage[] = [], response: string | null = null;
  for (const line of path) {
    if (line.role === "assistant" && line.response !== response) {
      while (waiting.length) lines.push(waiting.pop()!);
      waiting = extras.get(line)?.toReversed() ?? waiting;
      response = line.response;
    }
    while (waiting.length && waiting.at(-1)!.index < line.index) lines.push(waiting.pop()!);
    lines.push(line);
  }
  return lines.concat(waiting.reverse());
}
