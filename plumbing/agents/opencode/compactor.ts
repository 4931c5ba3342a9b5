import { asObject, type Json } from "../../jsonl/json.ts";
import type { Compactor, History, HistoryLine, Remains } from "../../model/extension.ts";
import type { Linked } from "../../model/format.ts";
import { wrapNote } from "../../model/note.ts";
import { estimateTokens } from "../../tokens/estimate_tokens.ts";
import { recallInput } from "../shared/recall_tool.ts";
import { type Facts, type OpenCodeMessage, sessionVersion } from "./describe.ts";
import { link } from "./link.ts";
import { parts } from "./parts.ts";

/** Gives the messages that the plugin puts into a request, before the client's summary. */
export const compactor: Compactor<Facts> = { history };

const RECALL_TOOL = "pare_recall";
/** A request must also start with the user. */
const OPENING = wrapNote("This is the conversation so far, with older steps folded into logs. Its summary follows it.");

/** One message, in terms that hold for both versions. */
interface Message {
  readonly role: "user" | "assistant";
  readonly texts: readonly string[];
  readonly steps: readonly Step[];
}

interface Step {
  readonly id: string;
  readonly name: string;
  readonly input: Json;
  readonly output: string;
}

export function linkUncompacted(messages: readonly OpenCodeMessage[]): Linked<Facts, undefined> {
  // The client says its instructions afresh after a compaction.
  const isPassedOver = ({ facts: { kind } }: OpenCodeMessage): boolean =>
    kind === "compaction" || kind === "summary" || kind === "instructions";
  const skipped = (message: OpenCodeMessage): OpenCodeMessage => ({
    ...message,
    facts: { ...message.facts, kind: "skipped" },
  });
  const linked = link(messages.map((message) => isPassedOver(message) ? skipped(message) : message));
  const revisions = new Map(linked.revisions);
  for (const { index } of messages.filter(isPassedOver)) revisions.set(index, { fixed: false });
  return { ...linked, revisions };
}

function history({ source, lines }: Remains<Facts>): History {
  const said = lines.map(messageOf).filter(({ texts, steps }) => texts.length || steps.length);
  const all: Message[] = said.length ? [{ role: "user", texts: [OPENING], steps: [] }, ...said] : [];
  const messages = sessionVersion(source) === 1
    ? all.map((message, at) => inVersion1(message, `msg_pare${at}`, source.id))
    : all.flatMap(inVersion2);
  const words = all.flatMap(({ texts, steps }) => [...texts, ...steps.flatMap(wordsOf)]);
  return { history: { messages }, tokens: Math.round(estimateTokens(words.join("\n")) * source.rates.factor) };
}

function wordsOf({ id, name, input, output }: Step): string[] {
  return [id, name, JSON.stringify(input), id, output];
}

/** Thinking and images are left out, as they are of the messages that the client itself keeps. */
function messageOf({ message, record }: HistoryLine<Facts>): Message {
  const sent = parts(record).filter(({ unsent }) => !unsent);
  const speech = sent.filter(({ kind }) => kind === "prompt" || kind === "answer" || kind === "injected");
  const steps = sent.filter(({ kind }) => kind === "call").map(({ callId: id = "", tool = "", node }): Step => {
    const input = asObject(asObject(node?.state).input), recall = recallInput(String(input.command));
    const output = sent.find(({ kind, callId }) => kind === "result" && callId === id)?.text || "(no output)";
    return recall ? { id, name: RECALL_TOOL, input: recall, output } : { id, name: tool, input, output };
  });
  const texts = speech.map(({ text }) => text).filter((text) => text.trim());
  return { role: message.role === "assistant" ? "assistant" : "user", texts, steps };
}

function inVersion1({ role, texts, steps }: Message, id: string, sessionID: string): Json {
  const nodes = [
    ...texts.map((text) => ({ type: "text", text })),
    ...steps.map(({ id: callID, name: tool, input, output }) => {
      const state = { status: "completed", input, output, title: "", metadata: {}, time: { start: 0, end: 0 } };
      return { type: "tool", callID, tool, state };
    }),
  ];
  return {
    info: { id, sessionID, role, time: { created: 0 } },
    parts: nodes.map((node, at) => ({ ...node, id: `prt_${id}_${at}`, messageID: id, sessionID })),
  };
}

function inVersion2({ role, texts, steps }: Message): Json[] {
  const calls = steps.map(({ id, name, input }) => ({ type: "tool-call", id, name, input }));
  const results = steps.map(({ id, name, output: value }) => ({
    role: "tool",
    content: [{ type: "tool-result", id, name, result: { type: "text", value } }],
  }));
  return [{ role, content: [...texts.map((text) => ({ type: "text", text })), ...calls] }, ...results];
}
