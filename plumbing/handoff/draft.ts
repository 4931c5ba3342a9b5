import { derivedHex } from "../agents/shared/ids.ts";
import { PareError } from "../errors.ts";
import { findProject, subfolderIn } from "../find/listing/find_project.ts";
import { memorySource } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import { contextTokens } from "../model/context_tokens.ts";
import { unwrapNote, wrapNote } from "../model/note.ts";
import type { Addition, NewSession } from "../model/plan.ts";
import type { About, Session, Tenure } from "../model/session.ts";
import { authorOf, ORIGIN_OPENING, tenuresText } from "../read/author_of.ts";
import { checkSession } from "../read/check_session.ts";
import { indexLines, linkSession } from "../read/index_session.ts";
import { exists, join, realPath } from "../storage/paths.ts";
import type { Carried } from "./carried_work.ts";

/** Where a conversation comes from, and the session that goes on with it. */
export interface Move {
  readonly source: Session;
  readonly agent: Agent;
  readonly path: string;
  readonly identity: NewSession;
}

/** A new session that is not written yet. */
export interface Draft {
  readonly work: readonly Addition[];
  readonly lines: readonly string[];
  /** What its agent's reader makes of those lines. */
  readonly session: Session;
  /** Its context tokens. */
  readonly tokens: number;
}

/** Writes what is carried in the new agent's format, after a note on where it comes from, and reads that back. */
export function draftOf({ source: origin, agent, path, identity }: Move, carried: readonly Carried[]): Draft {
  const { format } = agent, { id } = identity, times = timesOf(carried, Date.parse(identity.time));
  const note = originNote(origin.agent, agent, tenuresIn(origin, carried, times), identity.cwd);
  const work: Addition[] = [{ kind: "note", text: note }, ...carried];
  const records = work.flatMap((addition, at) => {
    const time = new Date(at ? times[at - 1] : times[0] - 1).toISOString();
    return format.compose(addition, { seed: derivedHex([id], at, 30), time });
  });
  const lines = format.assemble!(records, identity).map((record) => JSON.stringify(record));
  const source = memorySource(new TextEncoder().encode(lines.join("\n"))), about: About = {};
  const messages = indexLines(format, source, about);
  const session = linkSession({ agent, path, id, about, source, messages });
  return { work, lines, session, tokens: contextTokens(session, session.thread) };
}

/** Each one's own time. Some clients order messages by time, so one that has none, or is too late, goes just before the next. */
function timesOf(carried: readonly Carried[], now: number): number[] {
  let next = now;
  const latestFirst = carried.toReversed().map(({ from }) => {
    const own = Date.parse(from?.timestamp ?? "");
    next = own < next ? own : next - 1;
    return next;
  });
  return latestFirst.reverse();
}

function tenuresIn(origin: Session, carried: readonly Carried[], times: readonly number[]): Tenure[] {
  const tenures: Tenure[] = [];
  for (const [at, { from }] of carried.entries()) {
    const latest = tenures.at(-1)?.agent, agent = from ? authorOf(origin, from) : latest ?? origin.agent;
    if (agent === latest) tenures.pop();
    tenures.push({ agent, until: times[at] });
  }
  return tenures;
}

/** Throws unless the draft has no fault and sends all of its work. */
export function verifyDraft({ work, session }: Draft): void {
  const [fault] = checkSession(session);
  if (fault) throw unsafe(`at @${fault.index}, ${fault.message}`);
  const sent = session.thread.flatMap(({ live, blocks }) => live ? blocks : []);
  const count = (some: readonly { kind: string }[], ...kinds: string[]): number =>
    some.filter(({ kind }) => kinds.includes(kind)).length;
  if (count(sent, "answer") < count(work, "answer")) throw unsafe("an answer would not be sent");
  if (count(sent, "result") < count(work, "step")) throw unsafe("a step would not be sent");
  // A prompt can start as the client's own text does, and is then sent all the same.
  if (count(sent, "prompt", "injected") < count(work, "prompt", "note")) throw unsafe("a prompt would not be sent");
}

function unsafe(cause: string): PareError {
  return new PareError("unsafe-fork", `the new session would be damaged: ${cause}`, "Nothing was written.");
}

/** What tells `target` where the conversation comes from, and which instructions in `cwd` it would not read by itself. */
function originNote({ label }: Agent, target: Agent, tenures: readonly Tenure[], cwd: string): string {
  const sentences = [
    `${ORIGIN_OPENING}${label}. The user has moved it here with pare, and you go on with the work.`,
    "Its tool calls did run, and stand here as results of `pare recall`, which you can run in the shell for more.",
    `They name the tools of ${label}: use your own. Read a file again before you edit it.`,
    tenuresText(tenures),
  ];
  const files = foreignInstructions(tenures.map(({ agent }) => agent), target, cwd);
  if (files.length) sentences.push(`The project has instructions for that work, so read them: ${files.join(", ")}`);
  return wrapNote(sentences.join(" "));
}

/** The files are named from `cwd`. No folder's name goes into the note, since a note is trusted. */
function foreignInstructions(authors: readonly Agent[], target: Agent, cwd: string): string[] {
  const names = new Set(authors.flatMap(({ client }) => client.instructionFiles));
  const foreign = [...names].filter((name) => !target.client.instructionFiles.includes(name));
  const subfolder = subfolderIn(findProject(cwd), realPath(cwd)), depth = subfolder ? subfolder.split("/").length : 0;
  const folders = Array.from({ length: depth + 1 }, (_, up) => "../".repeat(up));
  return folders.flatMap((folder) => foreign.map((name) => folder + name)).filter((path) => exists(join(cwd, path)));
}

/** A step whose result has at most `longest` bytes, or else several with the same call and the same first line. */
export function splitStep(addition: Carried, longest: number = Infinity): Carried[] {
  if (addition.kind !== "step" || Buffer.byteLength(addition.output) <= longest) return [addition];
  const note = unwrapNote(addition.output), [heading] = note.split("\n", 1);
  const outputOf = (text: string, part: number): string => wrapNote(`${heading} Part ${part}.\n${text}`);
  const room = new Uint8Array(longest - Buffer.byteLength(outputOf("", note.length))), steps: Carried[] = [];
  for (let rest = note.slice(heading.length + 1); rest;) {
    const { read } = new TextEncoder().encodeInto(rest, room), lineEnd = rest.lastIndexOf("\n", read - 1) + 1;
    const end = read < rest.length && lineEnd > read / 2 ? lineEnd : read;
    steps.push({ ...addition, output: outputOf(rest.slice(0, end), steps.length + 1) });
    rest = rest.slice(end);
  }
  return steps;
}
