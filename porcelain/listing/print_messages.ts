import { messageTokens } from "../../plumbing/model/context_tokens.ts";
import { conversationOf, isVisible, messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { catMsg } from "../../plumbing/read/cat_msg.ts";
import { compact } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJsonArray, printLines } from "../output/print.ts";
import { cyan, dim, green, lineClipper } from "../output/style.ts";

const PREVIEW_LENGTH = 200;

/** Prints a session's conversation messages with their indices, and the numbers that `cut` also takes. */
export async function printMessages(
  session: Session,
  { json, limit }: { json: boolean; limit?: number },
): Promise<void> {
  const messages = conversationOf(session).slice(0, limit);
  if (json) {
    const records = catMsg(session, messages.map(({ index }) => index), { preview: true });
    return printJsonArray(records.map((record, at) => ({ number: at + 1, ...record })));
  }
  const clip = await lineClipper(), width = `@${messages.at(-1)?.index}`.length;
  const columns = (number: string, index: string, role: string, tokens: string): string =>
    `${number.padStart(6)}  ${index.padStart(Math.max(5, width))}  ${role.padEnd(9)}  ${tokens.padStart(7)}  `;
  printLines([dim(`${columns("number", "index", "role", "context")}text`)]);
  // Without `catMsg`, whose count of each line's tokens takes half the time and is not shown.
  printLines(
    messages.values().map((message, at) => {
      const { index, role, live, blocks } = message, visible = isVisible(message);
      const isResult = !visible && blocks.some(({ kind }) => kind === "result");
      const tokens = live ? compact(messageTokens(session, message)) : "-";
      const lead = columns(String(at + 1), `@${index}`, isResult ? "tool" : role, tokens);
      const text = messagePreview(session, message, 2 * PREVIEW_LENGTH);
      const preview = clip(oneLine(plainLine(text), PREVIEW_LENGTH), lead.length);
      return visible ? (role === "user" ? green : cyan)(lead) + preview : dim(lead + preview);
    }),
  );
}
