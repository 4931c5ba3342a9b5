import type { MessageSet } from "../../model/message_set.ts";
import type { MessagesById } from "../shared/messages_by_id.ts";
import { linesOfCalls } from "./chain.ts";
import type { ClaudeMessage, Facts } from "./describe.ts";

function answeredBy({ blocks: [first] }: ClaudeMessage): string | undefined {
  return first?.kind === "result" ? first.callId : undefined;
}

/**
 * The path with what the client loads beside it: the other calls of its responses, their results, and the hook
 * attachments that hang off those. `recent` are the lines since the last compaction.
 */
export function withParallels(
  path: ClaudeMessage[],
  onPath: MessageSet,
  recent: readonly ClaudeMessage[],
  ids: MessagesById<Facts>,
  stranded: Set<ClaudeMessage>,
): ClaudeMessage[] {
  const beside = recent.filter((line) => !onPath.has(line) && line.facts.kind !== "silent");
  if (!beside.length) return path;
  // Each line is loaded through an owner: the first path line of its response.
  const responses = new Map<string | null, ClaudeMessage>(), owners = new Map<ClaudeMessage, ClaudeMessage>();
  const extras = new Map<ClaudeMessage, ClaudeMessage[]>();
  const asked = new Set(beside.map(answeredBy)), calls = linesOfCalls(recent), answered = new Set<string | undefined>();
  for (const line of path) {
    if (line.response !== null && !responses.has(line.response)) responses.set(line.response, line);
    for (const { kind, callId } of line.blocks) if (kind === "result" && asked.has(callId)) answered.add(callId);
  }
  const ownerOf = (line: ClaudeMessage | undefined): ClaudeMessage | undefined => {
    const callId = line && answeredBy(line), member = callId === undefined ? line : calls.get(callId);
    return member && responses.get(member.response);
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
