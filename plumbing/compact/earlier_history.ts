import { PareError } from "../errors.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { contextTokens } from "../model/context_tokens.ts";
import type { Message, Session, SessionFile } from "../model/session.ts";
import { isSummary } from "../read/current_branch.ts";
import { readSession } from "../read/read_session.ts";
import { catHistory, type HistoryOptions, type HistoryRecord } from "./cat_history.ts";

export interface EarlierOptions extends Pick<HistoryOptions, "keep" | "keepTools"> {
  /** The id of the line with which the client's latest compaction starts. */
  readonly compaction: string;
  /** The context tokens that the record and what the client has kept may have together. */
  readonly limit: number;
}

/** The record is worth this share of the limit, however much the client has kept. */
const LEAST_SHARE = 0.25;

/**
 * The record of all that a client's own compactions have taken out, to stand before its summary. Later lines play no
 * part, so it stays the same until the next compaction, and so does the start of each request. Undefined if the client
 * has kept everything.
 */
export async function earlierHistory(file: SessionFile, options: EarlierOptions): Promise<HistoryRecord | undefined> {
  const session = await readSession(file), { agent, source } = session;
  const left = leftBy(session, options.compaction);
  const link = agent.extension?.linkUncompacted ?? agent.format.link;
  const open = (): Promise<ByteSource> => Promise.resolve(source);
  const uncompacted = { ...file, agent: { ...agent, format: { ...agent.format, link } }, open };
  const lines = Math.min(...left.map(({ index }) => index));
  const earlier = await readSession(uncompacted, { lines });
  if (!earlier.thread.some(({ blocks }) => blocks.length)) return undefined;
  const keepsSteps = left.some(({ blocks }) => blocks.some(({ kind }) => kind === "call"));
  return catHistory(earlier, {
    limit: Math.floor(Math.max(options.limit - contextTokens(session, left), options.limit * LEAST_SHARE)),
    summarised: true,
    keep: keepsSteps ? 0 : options.keep,
    keepTools: options.keepTools,
  });
}

/** The compaction's own lines, and the messages from before it that it has kept. */
function leftBy({ thread, id }: Session, compaction: string): Message[] {
  const summary = thread.find(isSummary);
  if (summary && thread[0].id === compaction) return thread.filter(({ index }) => index <= summary.index);
  throw new PareError("not-held", `the latest compaction of ${id} is not the one that its client holds`);
}
