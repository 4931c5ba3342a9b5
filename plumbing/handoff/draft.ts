import { derivedHex } from "../agents/shared/ids.ts";
import { PareError } from "../errors.ts";
import { memorySource } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import { contextTokens } from "../model/context_tokens.ts";
import type { Addition, NewSession } from "../model/plan.ts";
import type { About, Session } from "../model/session.ts";
import { checkSession } from "../read/check_session.ts";
import { indexLines, linkSession } from "../read/index_session.ts";

/** A new session that is not written yet. */
export interface Draft {
  readonly work: readonly Addition[];
  readonly lines: readonly string[];
  /** What its agent's reader makes of those lines. */
  readonly session: Session;
  /** Its context tokens. */
  readonly tokens: number;
}

/** Writes `work` in an agent's format, and reads that back. */
export function draftOf(agent: Agent, path: string, identity: NewSession, work: readonly Addition[]): Draft {
  const { format } = agent, { id } = identity;
  // Some clients order messages by time, and none may come after what the user types next.
  const start = Date.parse(identity.time) - work.length;
  const records = work.flatMap((addition, at) =>
    format.compose(addition, { seed: derivedHex([id], at, 30), time: new Date(start + at).toISOString() })
  );
  const lines = format.assemble!(records, identity).map((record) => JSON.stringify(record));
  const source = memorySource(new TextEncoder().encode(lines.join("\n"))), about: About = {};
  const messages = indexLines(format, source, about);
  const session = linkSession({ agent, path, id, about, source, messages });
  return { work, lines, session, tokens: contextTokens(session, session.thread) };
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
