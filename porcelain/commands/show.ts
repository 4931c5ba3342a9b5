import { isVisible } from "../../plumbing/model/describe_message.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { catMsg, type MessageRecord } from "../../plumbing/read/cat_msg.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { print, printJsonEndingIn, printLines } from "../output/print.ts";
import { bold, cyan, dim, green } from "../output/style.ts";

export default command({
  args: "[SESSION]",
  description:
    "Prints the prompts and answers of a session, each with its tokens and its index (@12, for `pare cut`).\n" +
    "Compacted history and abandoned branches are included, and marked as not live.",
  examples: ["pare show 1e0a84da", "pare show 1e0a84da --include-hidden --full --json"],
  flags: {
    full: switchFlag("Print whole texts instead of 400-character previews"),
    includeHidden: switchFlag("Also print tool traffic, injected text and system lines"),
    json: jsonFlag,
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const session = await loadChosen(flags, name), { agent, path, id, about, messages } = session;
    const visible = messages.filter(isVisible).map(({ index }) => index), project = agent.store.project(path, about);
    const records = catMsg(session, flags.includeHidden ? undefined : visible, { preview: !flags.full });
    if (flags.json) {
      const counts = { total_messages: messages.length, visible_messages: visible.length };
      const shown = records.map(({ path: _path, session_id: _id, ...message }) => message);
      return printJsonEndingIn({ path, session_id: id, project, ...counts }, "messages", shown);
    }
    print(
      `path:     ${plainLine(path)}`,
      `project:  ${plainLine(project)}`,
      `id:       ${plainLine(id)}`,
      `messages: ${grouped(messages.length)} in the file, of which ${grouped(visible.length)} are prompts and answers`,
    );
    printLines(messageLines(records));
  },
});

function* messageLines(records: Iterable<MessageRecord>): Generator<string> {
  for (const record of records) {
    yield `\n${headline(record)}`;
    if (record.text) yield `    ${plain(record.text).replaceAll("\n", "\n    ")}`;
  }
}

function headline(record: MessageRecord): string {
  const { index, role, type, visible, live, tool_use_ids: calls, tool_result_ids: results } = record;
  const name = plainLine(type === role ? role : `${role}/${type}`);
  const facts = [
    !visible && "hidden",
    counted(record.tokens, "token"),
    live ? `${grouped(record.context_tokens)} in context` : "not live",
    record.timestamp,
    calls.length && `calls ${calls.join(",")}`,
    results.length && `result of ${results.join(",")}`,
  ].filter(Boolean).join(" · ");
  return `${bold(`@${index}`)} ${visible ? (role === "user" ? green : cyan)(name) : name}  ${dim(plainLine(facts))}`;
}
