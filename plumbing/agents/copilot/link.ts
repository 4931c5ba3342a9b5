import type { Demands } from "../../model/demands.ts";
import type { Linked, Revision } from "../../model/format.ts";
import type { Session } from "../../model/session.ts";
import { isClaude } from "../../tokens/rates.ts";
import type { CopilotMessage, Facts } from "./describe.ts";
import { faultsOf } from "./faults.ts";
import { sizedBlocks } from "./held.ts";
import { type Owner, ownersOf } from "./owners.ts";
import { withOpenTodos } from "./todos.ts";
import { turnAnchors } from "./turns.ts";
import { type SentWindow, sentWindow } from "./window.ts";

/** What `link` works out, for the writer. */
export interface Links {
  readonly window: SentWindow;
  /** The events that hold an image or a skill's text, by its name. */
  readonly holders: ReadonlyMap<string, CopilotMessage>;
  /** For a trace or a subagent's event, the call of the session's own that it belongs to. */
  readonly owners: ReadonlyMap<CopilotMessage, Owner>;
}

export type CopilotSession = Session<Facts, Links>;

/** The client reads events in file order. Their parents and times play no part. */
export function link(events: readonly CopilotMessage[]): Linked<Facts, Links> {
  const window = sentWindow(events), owners = ownersOf(events), holders = new Map<string, CopilotMessage>();
  const revisions = new Map<number, Revision<Facts>>();
  for (const event of events) {
    const { index, facts: { holds, names } } = event;
    if (holds && !holders.has(holds.name)) holders.set(holds.name, event);
    if (names) revisions.set(index, { blocks: sizedBlocks(event, holders) });
  }
  for (const { index, blocks } of window.repeated) {
    // The summary repeats what was typed, without its images and reminders.
    const typed = (revisions.get(index)?.blocks ?? blocks)
      .map((block, at) => ({ ...block, opaqueTokens: 0, textTokens: at ? 0 : block.textTokens, flaw: undefined }));
    revisions.set(index, { blocks: typed });
  }
  const thread = [...window.repeated, ...window.boundary, ...window.following].filter(({ blocks }) => blocks.length);
  for (const [index, blocks] of withOpenTodos(thread)) revisions.set(index, { blocks });
  const faults = faultsOf(events, thread, holders);
  return { thread, anchors: turnAnchors(events, owners), revisions, faults, links: { window, holders, owners } };
}

export function assistantOpener(thread: readonly CopilotMessage[]): CopilotMessage | undefined {
  return thread[0]?.role === "assistant" ? thread[0] : undefined;
}

/** The client sends ids and names as they are, and moves each result to its call. */
export function demands({ about: { model = "" } }: CopilotSession): Demands {
  return isClaude(model)
    ? { api: "messages", callId: /^[\w-]+$/, result: "after-call" }
    : { callId: /./, result: "after-call" };
}
