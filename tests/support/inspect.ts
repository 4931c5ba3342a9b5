/** What tests need to know about a session file, in any format. */
import assert from "node:assert/strict";
import { conversationOf, messageText } from "../../plumbing/model/describe_message.ts";
import { readSession } from "../../plumbing/read/read_session.ts";

/** The `index` and the `number` of the first conversation message that has `text`. */
export async function locate(path: string, text: string): Promise<{ index: number; number: number }> {
  const session = await readSession(path), messages = conversationOf(session);
  const at = messages.findIndex((message) => messageText(session, message).includes(text));
  assert.notEqual(at, -1, `no message has "${text}"`);
  return { index: messages[at].index, number: at + 1 };
}

/** All that a resume of the session would send. */
export async function liveText(path: string): Promise<string> {
  const session = await readSession(path);
  return session.thread.filter(({ live }) => live).map((message) => messageText(session, message)).join("\n");
}

/** A fork's text without its id and the time of writing, to compare two forks of one source. */
export function forkText({ new_path, new_session_id }: { new_path: string; new_session_id: string }): string {
  // OpenCode's ids end in digits that are made from the session's, and its times are numbers.
  const text = Deno.readTextFileSync(new_path).replace(/("(?:msg|prt)_\w{17})\w{9}"/g, '$1"')
    .replace(/"created":(\d+),"updated":\1/, "NOW");
  return text.replaceAll(new_session_id, "ID").replace(/ · \w{4}"/g, '"')
    .replace(/"(?!2026-06-01)\d{4}-\d\d-\d\dT[\d:.]+Z"/g, '"NOW"');
}
