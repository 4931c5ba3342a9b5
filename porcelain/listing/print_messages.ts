import { conversationOf } from "../../plumbing/model/describe_message.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { catMsg } from "../../plumbing/read/cat_msg.ts";
import { compact } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJson, printLines } from "../output/print.ts";
import { cyan, dim, green } from "../output/style.ts";
import { lineClipper } from "../output/line_clipper.ts";

const PREVIEW_LENGTH = 200;

/** Prints a session's conversation messages with their indices, and the numbers that `cut` also takes. */
export async function printMessages(
  session: Session,
  { json, limit }: { json: boolean; limit?: number },
): Promise<void> {
  const indices = conversationOf(session).slice(0, limit).map(({ index }) => index);
  const records = catMsg(session, indices, { preview: true }).map((record, at) => ({ number: at + 1, ...record }));
  if (json) return printJson([...records]);
  const clip = await lineClipper(), width = `@${indices.at(-1)}`.length;
  const columns = (number: string, index: string, role: string, tokens: string): string =>
    `${number.padStart(6)}  ${index.padStart(Math.max(5, width))}  ${role.padEnd(9)}  ${tokens.padStart(7)}  `;
  printLines([dim(`${columns("number", "index", "role", "context")}text`)]);
  printLines(records.map(({ number, index, role, live, visible, has_tool_result, context_tokens, text }) => {
    const lead = columns(
      String(number),
      `@${index}`,
      has_tool_result && !visible ? "tool" : role,
      live ? compact(context_tokens) : "-",
    );
    const preview = clip(oneLine(plainLine(text), PREVIEW_LENGTH), lead.length);
    return visible ? (role === "user" ? green : cyan)(lead) + preview : dim(lead + preview);
  }));
}
