// What it takes for evidence comes from the records' own JSON, by rules that share nothing with `plumbing/log/`.
import { basename } from "pathe";
import { split } from "shlex";
import { pairClosure, readSession, type Session } from "../mod.ts";
import { asObject, asObjects, isObject, type Json, parseObject } from "../plumbing/jsonl/json.ts";
import { entriesOf } from "../plumbing/log/entries_of.ts";
import { placeOf } from "../plumbing/log/items.ts";
import { printLog } from "../plumbing/log/print_log.ts";
import { Shortener } from "../plumbing/log/shorten.ts";
import { readRecord } from "../plumbing/model/bodies.ts";
import { checkOf } from "../plumbing/model/reference.ts";
import type { Place } from "../plumbing/model/session.ts";
import { resultOf, type Step, stepsOf } from "../plumbing/model/steps.ts";
import { pickStale } from "../plumbing/pick/stale/pick_stale.ts";
import { completePlan } from "../plumbing/plan/complete_plan.ts";
import { filesIn } from "./judge/clients.ts";

const USAGE = `deno run -A scripts/check_logs.ts FOLDER|SESSION...

Sets log lines against their steps: the line of every step by itself, and every line of a trim that has a reference.
Prints each claim of success that the step does not show, and each write that is called a read. Fails if there is one.`;

const SUCCESS = /^[^→]*(?: \(exit 0\)(?: →|$)|→ no errors)/;
const PLAIN_EDIT = /^edit (?!.*\((?:failed|no result|stopped|in background.*)\))/;
const LOOKUP = /^(?:read|search|list|diff) /;
const ERROR = /"(?:is_error|isError|interrupted)":true|"success":false|"status":"(?:error|running|pending)"/;
const ERROR_TEXT = /"(?:output|text)":"(?:apply_patch \w+ failed|Script failed|aborted|patch rejected)/;
const EXIT_CODE =
  /(?:"exit(?:Code)?":|\\"exit_code\\": ?|(?:"|\\n)(?:Exit code:|Process exited with code) |exit code |<exit_code>)(-?\d+)/g;
/** These clients flag every other exit code as an error. */
const FLAGS_EXIT = /"(?:is_error|isError)":false|"type":"tool_result"/;
const LEFT_RUNNING =
  /in background with ID|moved to the background|(?:Process|Script) running with|is still running|SESSION_ID=/;
const CHECKS_OR_PUBLISHES = /test|check|lint|build|vet|make|tsc|compile|^git (?:commit|push|merge|rebase)/;
const ONLY_PRINTS =
  /^(?:cat|nl|head|tail|sed|rg|e?grep|ls|find|fd|tree|wc|sort|uniq|cut|echo|printf|pwd|true|cd|git (?:diff|show))$/;

/** The innermost object of a block's record that names its call. */
function nodeOf(session: Session, { message, block }: Place): Json {
  const record = readRecord(session, message);
  const find = (value: unknown): Json | undefined => {
    const children = isObject(value) || Array.isArray(value) ? Object.values(value) : [];
    if (isObject(value) && children.includes(block.callId)) return value;
    return children.values().map(find).find(Boolean);
  };
  return (block.callId !== undefined && find(record)) || record;
}

/** The shell commands of a call, and the other tools that its script calls. */
function commandsOf(call: Json): string[] {
  const given = call.input ?? call.arguments ?? asObject(call.state).input;
  if (call.name === "exec" && typeof given === "string") {
    const commands = Array.from(
      given.matchAll(/cmd"?: ?("(?:\\.|[^"\\])*")/g),
      ([, text]) => String(parseObject(`{"a":${text}}`)?.a),
    );
    return [...commands, ...given.match(/tools\.(?!exec_command)\w+/g) ?? []];
  }
  const { cmd, command = cmd } = asObject(typeof given === "string" ? parseObject(given) : given);
  return command ? [String(Array.isArray(command) ? command.at(-1) : command)] : [];
}

/** A command with each quoted text and here-document as one plain word. */
function skeletonOf(command: string): string {
  return command.replace(/<<-?\s*['"]?(\w+)['"]?([^\n]*)\n[^]*?\n\s*\1/g, "<<$2")
    .replace(
      /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs,
      (text) => text[0] === '"' && text.includes("$(") ? "SUBSTITUTED" : "TEXT",
    )
    .replace(/\d?>\s?(?:&\d|\/dev\/null)|(?<=^|\s)#.*/g, "").trim();
}

function writes(command: string): boolean {
  return skeletonOf(command).split(/[|&;\n]+/).filter((part) => part.trim()).some((part) => {
    const words = split(part), program = words.slice(0, words[0] === "git" ? 2 : 1).join(" ");
    const inPlace = program === "sed" && words.some((word) => /^-[a-zE]*i|^--in/.test(word));
    return !ONLY_PRINTS.test(program) || inPlace || />|\$\(|`|SUBSTITUTED| -(?:delete|exec)/.test(part);
  });
}

function hidesStatus(command: string): boolean {
  const parts = skeletonOf(command).split(/(&&|\|\||[|;&\n])\s*/);
  const first = parts.findIndex((part) => CHECKS_OR_PUBLISHES.test(part) && writes(part));
  const safe = command.includes("pipefail") ? /^(?:&&|\|)$/ : /^&&$/;
  return parts.some((part, at) => first >= 0 && at > first && at % 2 === 1 && !safe.test(part));
}

/** The record that tells how a step ended: its result, or for one that was left running the last to name its process. */
function endingOf(session: Session, step: Step, steps: readonly Step[]): string | undefined {
  const result = resultOf(step), own = result && JSON.stringify(nodeOf(session, result));
  const id = own &&
    /(?:session ID|SESSION_ID=|cell ID|background with ID:|background \(ID:|shellId:|session_id\\": ?) ?(\w+)/.exec(own)
      ?.[1];
  if (!id || (!LEFT_RUNNING.test(own) && !own.includes('session_id\\"'))) return own;
  const names = new RegExp(`(?:session_id|cell_id|task_id|bash_id|shellId)\\W{1,7}${id}\\b`);
  const poll = steps.slice(steps.indexOf(step) + 1).find(({ call }) =>
    call && names.test(JSON.stringify(nodeOf(session, call)))
  );
  const notice = session.messages.slice(result.message.index).values().map((message) =>
    JSON.stringify(readRecord(session, message))
  )
    .find((text) => text.includes(`<task-id>${id}<`) || text.includes(`"shell_completed","shellId":"${id}"`));
  return notice ?? (poll && endingOf(session, poll, steps));
}

function faultOf(session: Session, line: string, step: Step, steps: readonly Step[]): string | undefined {
  const [head] = line.split(" → ", 1), commands = step.call ? commandsOf(nodeOf(session, step.call)) : [];
  if (LOOKUP.test(head) && step.call?.block.use === "edit") return "an edit is called a read";
  if (LOOKUP.test(head)) return commands.some(writes) ? "a write is called a read" : undefined;
  if (!SUCCESS.test(line) && !PLAIN_EDIT.test(head)) return undefined;
  const ending = endingOf(session, step, steps);
  if (ending === undefined) return "a step without an end is called done";
  const codes = Array.from(ending.matchAll(EXIT_CODE), ([, code]) => code);
  if (ERROR.test(ending) || ERROR_TEXT.test(ending)) return "a failure is called a success";
  if (PLAIN_EDIT.test(head)) return undefined;
  const exitsWell = codes.length ? codes[0] === "0" : FLAGS_EXIT.test(ending);
  if (!exitsWell || /Command (?:exited with code [1-9]|failed|aborted|timed out)/.test(ending)) {
    return "no exit code of 0 is shown";
  }
  return commands.length > 1 || commands.some(hidesStatus) ? "the exit code is not the command's own" : undefined;
}

/** The lines that logs have for this session, each with its step. */
function* linesOf(session: Session, steps: readonly Step[]): Generator<[string, Step]> {
  for (const step of steps) {
    const entries = entriesOf(session, [{ place: placeOf(step), step }]);
    const lines = printLog(entries.map((entry) => new Shortener().shorten(entry, {}))).split("\n").slice(1);
    for (const line of lines.filter((line) => !line.startsWith(" "))) yield [line.replace(/^\d{6}:\S+ /, ""), step];
  }
  const byReference = new Map(
    steps.map((step) => [`${placeOf(step).message.index}${checkOf(placeOf(step).block)}`, step]),
  );
  const { plan } = completePlan(session, pairClosure(session, pickStale(session, { keep: 0 })));
  const logs = [...plan.changes.values()].flatMap(({ before, after }) => asObjects([...before, ...after]));
  for (const line of logs.flatMap(({ output = "" }) => String(output).split("\n"))) {
    const [, reference, rest] = /^(?:\d{6}:)?(\d+[a-z]{3}) (.*)/.exec(line) ?? [], step = byReference.get(reference);
    if (step) yield [rest, step];
  }
}

if (!Deno.args.length || Deno.args.includes("--help")) {
  console.log(USAGE);
  Deno.exit(Deno.args.length ? 0 : 1);
}
const totals = { sessions: 0, lines: 0, successes: 0, edits: 0, lookups: 0, faults: 0 };
for (const file of filesIn(Deno.args, ".jsonl", ".json")) {
  const session = await readSession(file).catch((error) => console.error(`${basename(file)}: ${error.message}`));
  if (!session) continue;
  const steps = stepsOf(session.messages);
  totals.sessions++;
  for (const [line, step] of linesOf(session, steps)) {
    const fault = faultOf(session, line, step, steps);
    totals.lines++;
    totals.successes += Number(SUCCESS.test(line));
    totals.edits += Number(PLAIN_EDIT.test(line));
    totals.lookups += Number(LOOKUP.test(line));
    if (!fault) continue;
    totals.faults++;
    console.log(`${basename(file)} @${placeOf(step).message.index}: ${fault}: ${line.slice(0, 160)}`);
  }
}
console.log(JSON.stringify(totals));
Deno.exit(totals.faults ? 1 : 0);
