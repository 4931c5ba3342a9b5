import { MessageSet } from "../../model/message_set.ts";
import type { CallFinder, Chain } from "./chain.ts";
import { type ClaudeMessage, isChained } from "./describe.ts";
import type { Branch } from "./walk.ts";

/** By index: the index of the prompt that caused the line. `working` are the commands that start work. */
export function turnAnchors(
  messages: readonly ClaudeMessage[],
  chain: Chain,
  { bridges }: Branch,
  findCall: CallFinder,
  working: ReadonlySet<ClaudeMessage>,
  originals: ReadonlyMap<ClaudeMessage, ClaudeMessage | undefined>,
): (number | null)[] {
  const anchors = new Array<number | null>(messages.length).fill(null);
  // The turn that a line's children inherit. A summary or a setting has no turn itself, and passes one on.
  const passedOn = [...anchors];
  const turnOfCall = (callId: string | undefined): number | null => {
    const call = callId === undefined ? undefined : findCall(callId);
    return call ? anchors[call.index] : null;
  };
  // Whether a command's line is part of the turn that this very command started.
  const startedTurn = (line: ClaudeMessage, turn: number | null): boolean => {
    if (turn === null || !working.has(messages[turn])) return false;
    return line.index === turn || (line.facts.kind === "command-output" && line.parentId === messages[turn].id);
  };
  let previous: ClaudeMessage | undefined;
  const parentOf = (line: ClaudeMessage): ClaudeMessage | undefined => bridges.get(line) ?? chain.parentOf(line);
  for (const line of parentsFirst(chain.lines, parentOf)) {
    const parent = parentOf(line) ?? previous;
    const inherited = parent ? passedOn[parent.index] : null;
    const { kind, target } = line.facts, [first] = line.blocks;
    // A result hangs off its call, unless it was written first.
    const cause = turnOfCall(first?.kind === "result" && parent?.role !== "assistant" ? first.callId : target);
    let turn = cause ?? inherited;
    if (working.has(line) || (line.type === "user" && cause === null && isPrompt(line))) turn = line.index;
    else if (line.role === "assistant") turn ??= line.index;
    const original = originals.get(line);
    if (original) turn = passedOn[original.index] ?? turn;
    // A notification that arrives in the middle of another turn does not take that turn over.
    passedOn[line.index] = line.type === "attachment" ? inherited : turn;
    const local = kind === "command" || kind === "command-output";
    const ownerless = kind === "boundary" || kind === "setting" || (local && !startedTurn(line, turn));
    if (original) anchors[line.index] = anchors[original.index];
    else anchors[line.index] = ownerless ? null : turn;
    previous = line;
  }
  anchorOthers(messages, chain, anchors);
  return anchors;
}

/** File order, except that a line which was written late, or a second time, comes before its children. */
function parentsFirst(
  lines: readonly ClaudeMessage[],
  parentOf: Chain["parentOf"],
): ClaudeMessage[] {
  const ordered: ClaudeMessage[] = [], seen = new MessageSet(lines), waiting: ClaudeMessage[] = [];
  for (const start of lines) {
    for (let line: ClaudeMessage | undefined = start; line && !seen.has(line); line = parentOf(line)) {
      seen.add(line);
      waiting.push(line);
    }
    while (waiting.length) ordered.push(waiting.pop()!);
  }
  return ordered;
}

/** Words that follow a result in its line were typed mid-turn. */
function isPrompt({ blocks }: ClaudeMessage): boolean {
  return blocks[0]?.kind !== "result" &&
    blocks.some(({ kind, callId }) => kind === "prompt" || (kind === "image" && callId === undefined));
}

/** A slash command or a `!` command starts work if the model answers before the user says anything else. */
export function commandsThatStartWork(lines: readonly ClaudeMessage[]): Set<ClaudeMessage> {
  const working = new Set<ClaudeMessage>();
  let pending: ClaudeMessage | undefined;
  for (const line of lines) {
    const { kind } = line.facts;
    if (kind === "command" || kind === "shell") pending = line;
    else if (!pending) continue;
    else if (line.role === "assistant" && (!line.facts.synthetic || line.blocks[0]?.kind === "call")) {
      working.add(pending);
      pending = undefined;
    } else if (line.type === "user" && (kind === "notification" || isPrompt(line))) pending = undefined;
  }
  return working;
}

/** A repeated line goes with its twin. Sidechains and request logs go with the turn during which they were written. */
function anchorOthers(messages: readonly ClaudeMessage[], { lines, ids }: Chain, anchors: (number | null)[]): void {
  let next = 0, current: number | null = null;
  for (const message of messages) {
    if (message === lines[next]) {
      next++;
      current = anchors[message.index] ?? current;
    } else if (isChained(message)) {
      const twin = ids.get(message.id ?? "");
      if (!message.fixed) anchors[message.index] = twin ? anchors[twin.index] : current;
    } else if (message.facts.kind === "log" || message.facts.kind === "pointer") anchors[message.index] = current;
  }
}

/**
 * The lines with which mods' compactions have said the earlier conversation again, each with the line that it repeats
 * if it has one. A flat fork has none: there, nothing lies before the boundary.
 */
export function restatedLines({ lines, ids, boundary }: Chain): Map<ClaudeMessage, ClaudeMessage | undefined> {
  const restated = new Map<ClaudeMessage, ClaudeMessage | undefined>();
  if (!boundary) return restated;
  // A prompt that was built anew names no original, and is known by its text.
  const prompts = new Map<number, ClaudeMessage>();
  let state: "outside" | "opening" | "restating" = "outside";
  for (const [at, line] of lines.entries()) {
    const { kind, copyOf, built, synthetic } = line.facts, [first] = line.blocks;
    // The client's own attachments and summary may stand before what a mod restates, which starts with a user's line.
    const opens = line.type === "attachment" || first?.use === "summary";
    if (kind === "boundary") state = at > 0 ? "opening" : "outside";
    else if (copyOf !== undefined || built) state = state === "outside" ? state : "restating";
    else if (state === "opening" ? !opens : !synthetic) state = "outside";
    if (state === "restating") {
      const twin = first?.kind === "prompt" ? prompts.get(first.digest) : undefined;
      restated.set(line, ids.get(copyOf ?? "") ?? twin);
    } else if (first?.kind === "prompt") prompts.set(first.digest, line);
  }
  return restated;
}
