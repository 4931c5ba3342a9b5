import { asObject, asObjects, asString, parseObject } from "../../jsonl/json.ts";

const HEADER = /^(?:Command:|Chunk ID:|Exit code:|Process \w+|Wall time|Script \w+)[^]{0,20000}?\nOutput:\n/;
const REMARK = /^(?:Total output lines: \d+|Warning: truncated output.*)$/gm;
const NOTIFICATION = /^<subagent_notification>([^]*)<\/subagent_notification>/;
const MAIL_HEADER = /^Message Type: [^]{0,500}?\nPayload:\n/;

/** A command's own output, or a subagent's own words. Every generation of the shell tool wraps them in another way. */
export function unwrap(text: string): string {
  const body = (NOTIFICATION.exec(text)?.[1] ?? text.replace(MAIL_HEADER, "").replace(HEADER, "")).trimStart();
  const fields = body.startsWith("{") ? parseObject(body) : undefined;
  if (!fields) return body.replace(REMARK, "");
  if ("timed_out" in fields && "message" in fields) return "";
  const output = "metadata" in fields || "chunk_id" in fields ? asString(fields.output) : undefined;
  // A notification has one agent's status, and a wait those of several, by their ids.
  const status = asObject(fields.status ?? fields.previous_status);
  const listed = asObjects(fields.agents).map(({ agent_status }) => agent_status);
  const reports = [status, ...Object.values(status), ...listed].flatMap((one) =>
    asString(asObject(one).completed) ?? []
  );
  return output ?? (reports.length ? reports.join("\n") : body);
}
