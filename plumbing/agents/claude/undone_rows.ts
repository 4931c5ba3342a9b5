import type { Json } from "../../jsonl/json.ts";
import { contextTokens } from "../../model/context_tokens.ts";
import type { History, Remains } from "../../model/extension.ts";
import { buildRows, type Row } from "./build_rows.ts";
import type { Facts } from "./describe.ts";
import { heldRows, linesByRow, needsHandle } from "./held_rows.ts";
import { linesWorthKeeping } from "./leftovers.ts";
import type { ClaudeSession, Links } from "./link.ts";

/** The earlier rows are built anew, but for those with an image or a loaded tool of which the client holds a copy. */
export function undoneRows(earlier: Remains<Facts, Links>, session: ClaudeSession, held: Json): History {
  const rows = heldRows(held), groups = linesByRow(session, rows), { ids, boundary } = session.links.chain;
  const copies = new Map([...groups.values()].map(([row]) => [row.facts.copyOf ?? row.id, row.id!]));
  const messages: Row[] = [], brought = new Set<string | null | undefined>();
  let tokens = 0;
  for (const line of linesWorthKeeping(earlier.lines)) {
    const { origin, message } = line;
    const copy = origin?.blocks.some(needsHandle) ? copies.get(origin.facts.copyOf ?? origin.id) : undefined;
    if (message.blocks[0]?.kind === "thinking" || (origin && brought.has(origin.id))) continue;
    for (const { facts } of groups.get(copy ?? "") ?? []) brought.add(facts.copyOf);
    messages.push(...copy ? [{ handle: copy }] : buildRows(line, new Set()));
    tokens += contextTokens(earlier.fork, [message]);
  }
  let hasGoneOn = false;
  for (const { handle, tokens: rowTokens } of rows) {
    const row = ids.get(handle), [first] = row?.blocks ?? [];
    if (row && (row.restated || row.index < boundary!.index || first?.use === "summary")) continue;
    // The command that compacted comes first, and its caveat has gone with the row before it.
    hasGoneOn ||= !row?.facts.kind.startsWith("command") || first?.kind === "prompt";
    if (!hasGoneOn) continue;
    // Thinking is bound to the history that it was written after.
    if (first?.kind === "thinking") continue;
    messages.push({ handle });
    tokens += row ? contextTokens(session, groups.get(handle) ?? []) : rowTokens;
  }
  return { history: { messages }, tokens };
}
