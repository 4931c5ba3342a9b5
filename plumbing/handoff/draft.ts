import { derivedHex } from "../agents/shared/ids.ts";
import { PareError } from "../errors.ts";
import { memorySource } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import { contextTokens } from "../model/context_tokens.ts";
import type { Addition, NewSession } from "../model/plan.ts";
import type { About, Session, Tenure } from "../model/session.ts";
import { authorOf } from "../read/author_of.ts";
import { checkSession } from "../read/check_session.ts";
import { indexLines, linkSession } from "../read/index_session.ts";
import type { Carried } from "./carried_work.ts";
import { originNote } from "./origin_note.ts";

/** A new session that is not written yet. */
export interface Draft {
  readonly work: readonly Addition[];
  readonly lines: readonly string[];
  /** What its agent's reader makes of those lines. */
  readonly session: Session;
  /** Its context tokens. */
  readonly tokens: number;
}

/** Writes what is carried from `origin` in an agent's format, after a note on where it comes from, and reads that back. */
export function draftOf(
  origin: Session,
  agent: Agent,
  path: string,
  identity: NewSession,
  carried: readonly Carried[],
): Draft {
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
