import { AGENTS } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import { bytesAt, type ByteSource, fileSource } from "../jsonl/byte_source.ts";
import { parseRecord } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { Agent } from "../model/agent.ts";
import { type About, type Session, type SessionFile, UNREADABLE } from "../model/session.ts";
import { absolute, statOf } from "../storage/paths.ts";
import { indexLines, type IndexOptions, linkSession } from "./index_session.ts";
import { refuseKnownForms } from "./unreadable_cause.ts";

/** A session's first lines may be damaged or of unknown types. */
const DETECTION_LINES = 200;
const DETECTION_BYTES = 256;

/** How much of a session to read. */
export interface ReadOptions extends IndexOptions {
  /** @internal Called with the session's bytes before they are indexed, to start other work on them. */
  readonly onOpen?: (source: ByteSource) => void;
  /** Reads only this many bytes, to see a growing session as an earlier read saw it. */
  readonly size?: number;
}

/**
 * Reads a session into its index. The agent is detected from the content unless `file` names it. A line that is not
 * JSON becomes a message of type `unreadable`. Throws a `PareError` for a missing, empty or foreign file.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * assert.equal(session.agent.name, "claude");
 * assert.equal(session.turns[0].anchor.role, "user");
 * ```
 */
export async function readSession(file: string | SessionFile, options: ReadOptions = {}): Promise<Session> {
  const found = typeof file === "string" ? sessionFileAt(file) : file, { agent, path } = found;
  const opened = await openSession(found), about: About = {};
  const source = options.size === undefined ? opened : { ...opened, size: Math.min(options.size, opened.size) };
  options.onOpen?.(source);
  const messages = indexLines(agent.format, source, about, options);
  if (!messages.length) throw emptyError(path);
  const isUnread = messages[0].type === UNREADABLE && !messages.some(({ blocks }) => blocks.length);
  if (isUnread || messages[0].split) refuseKnownForms(source, path);
  if (found.title) about.title = found.title;
  if (found.autoTitle) about.autoTitle = found.autoTitle;
  return linkSession({ agent, path, id: sessionIdOf(found, about), about, source, messages });
}

/** The session's lines, however its agent stores them. */
export async function openSession(file: SessionFile, ends = false): Promise<ByteSource> {
  const { store } = file.agent;
  const source = await (file.open?.() ?? store.open?.(file, ends)) ?? fileSource(file.path);
  return store.document?.lines(source) ?? source;
}

export function sessionIdOf(file: SessionFile, about: About): string {
  return about.id ?? file.id ?? about.recordedId ?? file.path.replace(/^.*\/|\.[^./]*$/g, "");
}

/** The session in the file at `path`. `id` chooses one where the file holds several. */
export function sessionFileAt(path: string, { agent, id }: { agent?: Agent; id?: string } = {}): SessionFile {
  const full = absolute(path), owner = agent ? confirmed(agent, full) : detectAgent(full);
  return { agent: owner, path: full, id, ...owner.store.identify(full) };
}

function detectAgent(path: string): Agent {
  const { agent, lines } = firstToRecognise(path, AGENTS);
  if (agent) return agent;
  if (!lines) throw emptyError(path);
  refuseKnownForms(fileSource(path), path);
  const known = AGENTS.map(({ label }) => label).join(", ");
  throw new PareError("unknown-format", `${path} is not a session in any known format (${known})`);
}

/** The agent that was asked for, unless the file is plainly another's. */
function confirmed(agent: Agent, path: string): Agent {
  if (!statOf(path)?.isFile || firstToRecognise(path, [agent]).agent) return agent;
  const { agent: owner } = firstToRecognise(path, AGENTS);
  if (!owner) return agent;
  const cause = `${path} is a session of ${owner.label}, not of ${agent.label}`;
  throw new PareError("unknown-format", cause, "Leave out --tool.");
}

/** The agent whose session these bytes of the file at `path` are, if they are one. */
export function agentOfLines(source: ByteSource, path: string): Agent | undefined {
  return firstToRecognise(path, AGENTS, source).agent;
}

/** The first of `agents` to recognise the start of a file, and how many lines were tried. */
function firstToRecognise(
  path: string,
  agents: readonly Agent[],
  source: ByteSource = fileSource(path),
): { agent?: Agent; lines: number } {
  const head = bytesAt(source, 0, DETECTION_BYTES);
  let agent = agents.find((candidate) => candidate.store.recognisesBytes?.(head, path)), lines = 0;
  if (agent) return { agent, lines };
  scanLines(source, (bytes) => {
    const record = parseRecord(bytes);
    agent = record && agents.find((candidate) => candidate.format.recognises(record));
    return ++lines === DETECTION_LINES || agent !== undefined;
  }, { chunkBytes: 1 << 14 });
  return { agent, lines };
}

function emptyError(path: string): PareError {
  return new PareError("empty-session", `${path} is empty`);
}
