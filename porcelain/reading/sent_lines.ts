import { blockTokens, contextTokens } from "../../plumbing/model/context_tokens.ts";
import { labelledText } from "../../plumbing/model/describe_message.ts";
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
  yield dim("It adds its system prompt, its tools, notes on the present environment, and your next prompt.");
  for (const part of parts) {
    const { kind, use, tool = "" } = part.block, { index, turn } = part.message;
    const label = `${use === "summary" ? "Summary" : LABELS[kind]} ${plainLine(tool)}`.trim();
    const cost = counted(blockTokens(session, part.block), "token");
    const facts = [...turn === null ? [] : [`turn ${turn}`], `@${index}`, ...use === "listing" ? [] : [cost]];
    yield "";
    yield `${bold(`── ${label}`)}  ${dim(facts.join(" · "))}`;
    yield bodyOf(session, part);
  }
}

function bodyOf(session: Session, part: SentPart): string {
  if (part.block.kind === "image") return labelledText(session, part);
  return plain(part.text) || dim(part.block.opaqueTokens ? "[encrypted]" : "[empty]");
}
