import { asObject, type Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition, Fork, NewSession } from "../../model/plan.ts";
import type { About } from "../../model/session.ts";
import { derivedUuid } from "../shared/ids.ts";
import type { Origin } from "../shared/origin.ts";

/** On Windows the client's shell tool has another name. */
const SHELL = Deno.build.os === "windows" ? "powershell" : "bash";

export function compose(addition: Addition, { seed, time, model, shell = SHELL }: Stamp): Json[] {
  const event = (number: number, type: string, data: Json): Json =>
    eventOf(type, data, derivedUuid(seed, number), time);
  const response = (data: Json): Json =>
    event(1, "assistant.message", { messageId: derivedUuid(seed, 2), model, ...data });
  switch (addition.kind) {
    case "prompt":
      return [event(0, "user.message", { content: addition.text })];
    case "answer":
      return [response({ content: addition.text })];
    case "note":
      return [event(0, "user.message", { content: addition.text, source: "system" })];
    case "step": {
      const toolCallId = `call_${seed}`, input = { command: addition.command, description: "Recall earlier work" };
      return [
        response({ content: "", toolRequests: [{ toolCallId, name: shell, arguments: input, type: "function" }] }),
        event(3, "tool.execution_start", { toolCallId, toolName: shell, arguments: input }),
        event(4, "tool.execution_complete", { toolCallId, success: true, result: { content: addition.output } }),
      ];
    }
  }
}

export function eventOf(type: string, data: Json, id: string, timestamp: string): Json {
  return { type, data, id, timestamp, parentId: null };
}

/** A session's first event, from its source's or from nothing. */
export function header(source: Json, fork: Fork, { cwd, branch }: About, { origin, forked_at }: Origin): Json {
  const context = cwd === undefined ? undefined : { cwd, branch };
  const required = { version: 1, producer: "pare", copilotVersion: "0.0.0", startTime: fork.time, context };
  const pare = origin === undefined ? undefined : { origin, forked_at, title: fork.title || undefined };
  const data = { sessionId: "", ...required, ...asObject(source.data), pare };
  return { ...eventOf("session.start", {}, fork.id, fork.time), ...source, data: { ...data, sessionId: fork.id } };
}

export function assemble(records: readonly Json[], session: NewSession): Json[] {
  const events = [header({}, session, session, { origin: session.origin, forked_at: session.time }), ...records];
  return events.map((event, at) => ({ ...event, parentId: events[at - 1]?.id ?? null }));
}
