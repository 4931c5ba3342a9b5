import { MessageSet } from "../../model/message_set.ts";
import type { Message } from "../../model/session.ts";
import { type Facts, isChained } from "./describe.ts";
import type { Chain, Thread } from "./thread.ts";

type Line = Message<Facts>;

/** Sets each line's `turn` to the index of the prompt that caused it. */
export function assignTurns(messages: readonly Line[], chain: Chain, { bridges }: Thread): void {
  const working = commandsThatStartWork(chain.lines);
  // The turn that a line's children inherit. A summary or a setting has no turn itself, and passes one on.
  const passedOn = new Array<number | null>(messages.length).fill(null);
  let calls: Map<string | undefined, Line> | undefined;
  const callsOf = (): Map<string | undefined, Line> => calls ??= linesOfCalls(chain.lines);
  let previous: Line | undefined;
  const parentOf = (line: Line): Line | undefined => bridges.get(line) ?? chain.parentOf(line);
  for (const line of parentsFirst(messages, chain.lines, parentOf)) {
    const parent = parentOf(line) ?? previous;
    const inherited = parent ? passedOn[parent.index] : null;
    const { kind, target } = line.facts, [first] = line.blocks;
    // A result hangs off its call, unless it was written first.
    const answers = first?.kind === "result" && parent?.role !== "assistant" ? first.callId : target;
    const cause = answers === undefined ? undefined : callsOf().get(answers)?.turn ?? undefined;
    let turn = cause ?? inherited;
    if (working.has(line) || (line.type === "user" && cause === undefined && isPrompt(line))) turn = line.index;
    else if (line.role === "assistant") turn ??= line.index;
    // A notification that arrives in the middle of another turn does not take that turn over.
    passedOn[line.index] = line.type === "attachment" ? inherited : turn;
    const local = kind === "command" || kind === "command-output";
    const ownerless = kind === "boundary" || kind === "setting" || (local && !startedBy(working, messages, turn, line));
    line.turn = ownerless ? null : turn;
    if (kind === "command" && working.has(line)) promote(line);
    previous = line;
  }
  assignOthers(messages, chain);
}

/** File order, except that a line which was written late, or a second time, comes before its children. */
function parentsFirst(messages: readonly Line[], lines: readonly Line[], parentOf: Chain["parentOf"]): Line[] {
  const ordered: Line[] = [], seen = new MessageSet(messages), waiting: Line[] = [];
  for (const start of lines) {
    for (let line: Line | undefined = start; line && !seen.has(line); line = parentOf(line)) {
      seen.add(line);
      waiting.push(line);
    }
    while (waiting.length) ordered.push(waiting.pop()!);
  }
  return ordered;
}

function linesOfCalls(lines: readonly Line[]): Map<string | undefined, Line> {
  const calls = new Map<string | undefined, Line>();
  for (const line of lines) for (const { kind, callId } of line.blocks) if (kind === "call") calls.set(callId, line);
  return calls;
}

/** Words that follow a result in its line were typed mid-turn. */
function isPrompt({ blocks }: Line): boolean {
  return blocks[0]?.kind !== "result" &&
    blocks.some(({ kind, callId }) => kind === "prompt" || (kind === "image" && callId === undefined));
}

/** A slash command or a `!` command starts work if the model answers before the user says anything else. */
function commandsThatStartWork(lines: readonly Line[]): Set<Line> {
  const working = new Set<Line>();
  let pending: Line | undefined;
  for (const line of lines) {
    const { kind } = line.facts;
    if (kind === "command" || kind === "shell") pending = line;
    else if (!pending) continue;
    else if (line.role === "assistant" && !line.facts.synthetic) {
      working.add(pending);
      pending = undefined;
    } else if (line.type === "user" && (kind === "notification" || isPrompt(line))) pending = undefined;
  }
  return working;
}

/** Whether a command's line is part of the turn that this very command started. */
function startedBy(working: ReadonlySet<Line>, messages: readonly Line[], turn: number | null, line: Line): boolean {
  if (turn === null || !working.has(messages[turn])) return false;
  return line.index === turn || (line.facts.kind === "command-output" && line.parentId === messages[turn].id);
}

function promote(line: Line): void {
  line.blocks = line.blocks.map((block, at) => at ? block : { ...block, kind: "prompt" });
}

/** A repeated line goes with its twin. Sidechains and request logs go with the turn during which they were written. */
function assignOthers(messages: readonly Line[], { lines, ids }: Chain): void {
  let next = 0, current: number | null = null;
  for (const message of messages) {
    if (message === lines[next]) {
      next++;
      current = message.turn ?? current;
    } else if (isChained(message)) {
      const twin = ids.get(message.id ?? "");
      message.turn = message.fixed ? null : twin ? twin.turn : current;
    } else if (message.facts.kind === "log" || message.facts.kind === "pointer") message.turn = current;
  }
}
