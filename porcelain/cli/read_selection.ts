import { PareError } from "../../plumbing/errors.ts";
import { parseSelection, type Selection } from "../../plumbing/model/selection.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { sessionFileAt } from "../../plumbing/read/read_session.ts";
import { chooseSession, findOptions, loadSession, type SessionFlags } from "./choose_session.ts";
import { usageError } from "./command.ts";
import { stdinLines } from "./stdin.ts";

/** Records may go back and forth between sessions, so this many stay read. */
const HELD_SESSIONS = 32;

/** Records with the session that they are about. */
interface SessionSelection {
  readonly session: Session;
  readonly selection: Selection[];
}

/** A bare index names no session and no operation. */
function fieldsOf(record: Selection): Exclude<Selection, number> {
  return typeof record === "number" ? { index: record } : record;
}

/** The records on stdin. A line may also hold an array of records, or several bare indices. */
function* stdinSelection(): Generator<Selection> {
  let number = 0;
  for (const line of stdinLines()) {
    number++;
    if (!line.trim()) continue;
    try {
      const value: unknown = /^[\d\s,]+$/.test(line) ? line.match(/\d+/g)?.map(Number) : JSON.parse(line);
      yield* (Array.isArray(value) ? value : [value]).map(parseSelection);
    } catch (error) {
      if (error instanceof PareError) throw new PareError(error.code, `stdin, line ${number}: ${error.message}`);
      const hint = "Each record is one line. With jq, pass -c.";
      throw new PareError("bad-record", `stdin, line ${number}: not JSON`, hint);
    }
  }
}

/** Each run of records on stdin that are about one session, with that session. A bare index goes with the record before it. */
export async function* readSelections(flags: SessionFlags): AsyncGenerator<SessionSelection> {
  const sessions = new Map<string, Session>();
  let run: SessionSelection | undefined;
  for (const record of stdinSelection()) {
    const { path, session_id: id } = fieldsOf(record);
    if (path === undefined && !run) {
      throw usageError("the first record has no `path`", "Name the session, and add `-`.");
    }
    const key = `${path}#${id}`;
    if (path !== undefined && !sessions.has(key)) {
      if (sessions.size === HELD_SESSIONS) sessions.clear();
      sessions.set(key, await loadSession(sessionFileAt(path, { ...await findOptions(flags), id }), { quiet: true }));
    }
    const session = path === undefined ? run!.session : sessions.get(key)!;
    if (run?.session !== session) {
      if (run) yield run;
      run = { session, selection: [] };
    }
    run.selection.push(record);
  }
  if (run) yield run;
}

/**
 * The records on stdin and the session that they are about: the one named, else that of the first record. Undefined if
 * there are no records. The session is read as soon as it is known, while earlier stages may still be at work.
 */
export async function readSelection(flags: SessionFlags, argument?: string): Promise<SessionSelection | undefined> {
  const records = stdinSelection(), first = records.next().value as Selection | undefined;
  if (first === undefined) return undefined;
  const { path, session_id: id, op } = fieldsOf(first);
  const named = argument ?? flags.session;
  if (named === undefined && path === undefined) {
    throw usageError("the first record has no `path`", "Name the session: pare pair-closure SESSION");
  }
  const file = named === undefined
    ? sessionFileAt(path!, { ...await findOptions(flags), id })
    : await chooseSession(flags, argument);
  // The stage that listed the records has reported unreadable lines.
  const session = await loadSession(file, { quiet: true, liveOnly: op === "flatten" });
  return { session, selection: [first, ...records] };
}
