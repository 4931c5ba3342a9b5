import { contextTokens } from "../../plumbing/model/context_tokens.ts";
import type { Session } from "../../plumbing/model/session.ts";
import type { SentPart } from "../../plumbing/read/sent_parts.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { bold, dim } from "../output/style.ts";

const LABELS = {
  prompt: "Prompt",
  answer: "Answer",
  thinking: "Thinking",
  call: "Call",
  result: "Result",
  image: "Image",
  injected: "Context",
};

/** Each part under a heading, whole and unwrapped. */
export function* sentLines(session: Session, parts: Iterable<SentPart>): Generator<string> {
  const tokens = counted(contextTokens(session, session.thread), "token");
  yield bold(`What ${session.agent.label} sends when it resumes this session: about ${tokens}.`);
  yield dim("It adds its system prompt, its tools and notes on the environment, and may put words of its own");
  yield dim("around a summary or a reminder. Thinking goes only to the model that wrote it.");
  for (const part of parts) {
    const { kind, use, call, tool = call?.block.tool ?? "", text } = part;
    const label = plainLine(`${use === "summary" ? "Summary" : LABELS[kind]} ${tool}`);
    yield "";
    yield `${bold(`── ${label}`)}  ${dim(factsOf(session, part))}`;
    if (kind !== "image") yield plain(text) || dim(part.tokens ? "[encrypted]" : "[empty]");
  }
}

function factsOf({ agent }: Session, { kind, text, message, tokens, isUnanswered, call }: SentPart): string {
  const mayBeCut = kind === "result" && text.length > (agent.format.longestResult ?? Infinity);
  return [
    message.turn !== null && `turn ${message.turn}`,
    `@${message.index}`,
    call && call.message !== message && `answers @${call.message.index}`,
    tokens > 0 && counted(tokens, "token"),
    isUnanswered && "it has no result, so the client drops it or says that it was interrupted",
    mayBeCut && "the client may cut its middle",
  ].filter(Boolean).join(" · ");
}
