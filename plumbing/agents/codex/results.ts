// A result's item has no flag for how its call ended, and every generation of the shell tool wraps its output anew.
import { asObject, asObjects, asString, parseObject } from "../../jsonl/json.ts";
import type { Result } from "../../model/block.ts";

type Outcome = Pick<Result, "failed" | "use" | "task">;

const HEAD_CHARACTERS = 4000;
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)/m;
const RUNNING = /^(?:Process running with session ID (\d+)|Script running with cell ID (\w+))/m;
const FAILURE = /^(?:(?:\w+ ){1,2}failed\b|aborted\b|failed to |unsupported call|execution error)|^aborted by user/m;
const REFUSAL = /rejected by (?:the )?user|user (?:rejected|cancelled|declined)/;
const PATCH_APPLIED = /Success\. Updated|^Done!/;
const PATCH_ERROR = /apply_patch verification failed|patch rejected/;
const REPORT = /^\{"status":\{"[^"]+":\{"completed":"|^\{"agents":.*"agent_status":\{"completed":"/;
const SPAWNED = /^\{"(?:agent_id|task_name)":"([^"]+)"/;
/** What a script has printed of the object that a command gave it. */
const PRINTED_STATUS = /"(exit_code|session_id)":\s*(-?\d+),(?:\s*"\w+":\s*[\d.]+,)*\s*"output":/g;
const PRINTED_SESSION = /^session[_ ]?id\W{1,3}(\d+)$/im;

/** What a result's text says of how the call ended. */
export function outcomeOf(text: string): Outcome {
  const head = text.slice(0, HEAD_CHARACTERS), body = head.indexOf("\nOutput:\n");
  const header = head.slice(0, body < 0 ? 200 : body);
  const code = EXIT_CODE.exec(header)?.[1] ?? earlyExitCode(text);
  if (code) return { failed: code !== "0" };
  const [, session, cell] = RUNNING.exec(header) ?? [];
  if (session || cell) return { task: session ?? `cell ${cell}` };
  if (header.startsWith("Script completed")) return scriptOutcome(text);
  const failed = FAILURE.test(header), isBrief = text.length < 200 && body < 0;
  if ((failed || isBrief) && REFUSAL.test(head)) return { failed: true, use: "reply" };
  if (failed) return { failed };
  return REPORT.test(head) ? { use: "delegate" } : { task: SPAWNED.exec(head)?.[1] };
}

/** A refusal, by a hook or a reviewer, can have any words. In a script a patch that fails throws, which may be caught. */
export function showsApplied(text: string): boolean {
  if (text.startsWith("Script completed")) return !PATCH_ERROR.test(text);
  return PATCH_APPLIED.test(text.slice(0, 200));
}

function earlyExitCode(text: string): string | undefined {
  return text.startsWith('{"output":') ? /"exit_code": ?(-?\d+)/.exec(text.slice(-100))?.[1] : undefined;
}

/** A script completes whatever became of its commands, so only what it printed can tell. */
function scriptOutcome(text: string): Outcome {
  const printed = [...text.matchAll(PRINTED_STATUS)];
  const codes = printed.filter(([, name]) => name === "exit_code").map(([, , code]) => code);
  const task = printed.find(([, name]) => name === "session_id")?.[2] ?? PRINTED_SESSION.exec(text.slice(-200))?.[1];
  return { failed: codes.length ? codes.some((code) => code !== "0") : undefined, task };
}

const HEADER = /^(?:Command:|Chunk ID:|Exit code:|Process \w+|Wall time|Script \w+)[^]{0,20000}?\nOutput:\n/;
const REMARK = /^(?:Total output lines: \d+|Warning: truncated output.*|session[_ ]?id\W{1,3}\d+|\w+=undefined)$/gim;
const NOTIFICATION = /^<subagent_notification>([^]*)<\/subagent_notification>/;
const MAIL_HEADER = /^Message Type: [^]{0,500}?\nPayload:\n/;
const FIELD = String.raw`\s*"\w+":\s*(?:[-+\d.e]+|null|"[^"\\]{0,80}")`;
/** An object with a command's output, wherever a script printed it. */
const ENVELOPE = new RegExp(
  String.raw`\{(?:${FIELD},)*\s*"output":\s*"[^"\\]*(?:\\.[^"\\]*)*"(?:,${FIELD})*\s*\}`,
  "g",
);
const BOOKKEEPING = new Set(["chunk_id", "wall_time_seconds", "original_token_count", "session_id", "exit_code"]);

/** A command's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  const body = (NOTIFICATION.exec(text)?.[1] ?? text.replace(MAIL_HEADER, "").replace(HEADER, "")).replace(/^\n+/, "");
  if (text.startsWith("Script ")) return body.replace(ENVELOPE, outputIn).replace(REMARK, "");
  const fields = body.startsWith("{") ? parseObject(body) : undefined;
  if (!fields) return body.replace(REMARK, "");
  if ("metadata" in fields && typeof fields.output === "string") return fields.output;
  // A notification has one agent's status, and a wait those of several, by their ids.
  const status = asObject(fields.status ?? fields.previous_status);
  const listed = asObjects(fields.agents).map(({ agent_status }) => agent_status);
  const reports = [status, ...Object.values(status), ...listed].flatMap((one) =>
    asString(asObject(one).completed) ?? []
  );
  if (reports.length) return reports.join("\n");
  return "timed_out" in fields || SPAWNED.test(body) ? "" : body;
}

/** The output in an envelope, after any label that the script gave it. */
function outputIn(envelope: string): string {
  const { output = envelope, ...fields } = parseObject(envelope) ?? {};
  const labels = Object.entries(fields).filter(([name]) => !BOOKKEEPING.has(name)).map((field) => field.join(": "));
  return ["", ...labels, output, ""].join("\n");
}
