// The model keeps its task list in a table, which it changes with the `sql` tool.
import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { Block } from "../../model/block.ts";
import type { Message } from "../../model/session.ts";

/** The ids of the tasks that one call adds, changes and closes. */
export interface TodoChange {
  readonly added: readonly string[];
  /** Every string of its updates, of which some are ids. */
  readonly named: readonly string[];
  readonly closed: readonly string[];
  readonly closesAll: boolean;
}

const STATEMENT = /\b(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) todos\b(?:'[^']*'|[^;'])*/gi;
const ROW_ID = /(?:VALUES|\)\s*,)\s*\(\s*'([^']+)'/gi;
const CLOSING = /^DELETE|\bSET\s+status\s*=\s*'(?:done|completed|cancelled)'/i;

export function todoChanges({ toolRequests }: Json): Map<string, TodoChange> | undefined {
  let changes: Map<string, TodoChange> | undefined;
  for (const { name, toolCallId, arguments: input } of asObjects(toolRequests)) {
    const statements = name === "sql" && asString(asObject(input).query)?.match(STATEMENT);
    if (statements) (changes ??= new Map()).set(asString(toolCallId) ?? "", changeOf(statements));
  }
  return changes;
}

function changeOf(statements: readonly string[]): TodoChange {
  const found = (texts: readonly string[], pattern: RegExp): string[] =>
    texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, id]) => id));
  const { inserts = [], updates = [] } = Object.groupBy(statements, (text) => /^I/i.test(text) ? "inserts" : "updates");
  const closing = updates.filter((text) => CLOSING.test(text));
  return {
    added: found(inserts, ROW_ID),
    named: found(updates, /'([^']*)'/g),
    closed: found(closing, /'([^']*)'/g),
    closesAll: closing.some((text) => !/\bWHERE\b/i.test(text)),
  };
}

/**
 * By index: the blocks of the responses whose calls tell of open tasks. Those are a call that added one, and the calls
 * that say what became of the tasks which were added with it.
 */
export function withOpenTodos(
  thread: readonly Message<{ readonly todos?: ReadonlyMap<string, TodoChange> }>[],
): Map<number, Block[]> {
  const events = thread.filter(({ facts }) => facts.todos);
  const changes = events.flatMap(({ facts }) => [...facts.todos!.values()]), open = new Set<string>();
  for (const { added, closed, closesAll } of changes) {
    if (closesAll) open.clear();
    for (const id of added) open.add(id);
    for (const id of closed) open.delete(id);
  }
  const current = new Set(changes.flatMap(({ added }) => added.some((id) => open.has(id)) ? added : []));
  const isCurrent = (change: TodoChange | undefined): boolean =>
    change !== undefined && [...change.added, ...change.named].some((id) => current.has(id));
  return new Map(events.map(({ index, blocks, facts }) => [
    index,
    blocks.map((block) =>
      block.kind === "call" && isCurrent(facts.todos!.get(block.callId ?? ""))
        ? { ...block, use: "task", task: block.callId }
        : block
    ),
  ]));
}
