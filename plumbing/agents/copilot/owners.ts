import type { CopilotMessage } from "./describe.ts";

/** A call, by the events that hold it and its result. A `!` command has only its output. */
export interface Owner {
  readonly callId: string;
  readonly events: CopilotMessage[];
}

/** For each trace and each event of a subagent, the call of the session's own that it belongs to. */
export function ownersOf(events: readonly CopilotMessage[]): Map<CopilotMessage, Owner> {
  const owners = new Map<CopilotMessage, Owner>();
  const ofCall = new Map<string | undefined, Owner>(), ofAgent = new Map<string | undefined, Owner>();
  const ownerOf = (callId: string): Owner => ofCall.getOrInsert(callId, { callId, events: [] });
  let latest: Owner | undefined;
  for (const event of events) {
    const { kind, callId, agentId } = event.facts;
    if (kind === "response") {
      for (const block of event.blocks) {
        if (block.callId !== undefined) ofCall.set(block.callId, { callId: block.callId, events: [event] });
      }
    } else if (kind === "result" || kind === "aside") {
      const answered = callId ?? event.blocks[0]?.callId;
      if (answered !== undefined) ownerOf(answered).events.push(event);
    } else if (kind === "trace" && callId !== undefined) {
      owners.set(event, ownerOf(callId));
    } else if (kind === "subagent") {
      // A subagent's own subagent names a call that the session never made, and starts while its parent runs.
      latest = ofAgent.get(agentId) ?? ofCall.get(callId) ?? latest;
      if (!latest) continue;
      owners.set(event, latest);
      if (agentId !== undefined) ofAgent.set(agentId, latest);
    }
  }
  return owners;
}
