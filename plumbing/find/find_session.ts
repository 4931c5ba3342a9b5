import { AGENTS } from "../agents/mod.ts";
import { PareError } from "../errors.ts";
import type { Agent } from "../model/agent.ts";
import type { SessionFile } from "../model/session.ts";
import type { FolderSettings, UnreadSessions } from "../model/store.ts";
import { sessionFileAt } from "../read/read_session.ts";
import { isInside, spelledAsOnDisk, statOf } from "../storage/paths.ts";

/** Where to look for sessions. */
export interface FindOptions {
  /** Narrows a search to one agent, and overrides detection for a path. */
  readonly agent?: Agent;
  /** Where the agents' folders are, if not in their usual places. */
  readonly settings?: FolderSettings;
}

/** Part of an id matched more than one session. */
export class AmbiguousSessionError extends PareError {
  /** The sessions that match. */
  readonly candidates: readonly SessionFile[];

  /** `query` is what was asked for. */
  constructor(query: string, candidates: readonly SessionFile[]) {
    const rows = candidates.slice(0, 20).map(({ id, path }) => `  ${id}  ${path}`);
    const more = candidates.length > rows.length ? [`  and ${candidates.length - rows.length} more`] : [];
    super(
      "ambiguous-session",
      `"${query}" is ambiguous: it matches ${candidates.length} sessions`,
      [...rows, ...more, "Give more of the id, or the path."].join("\n"),
    );
    this.candidates = candidates;
  }
}

/** Every session in the agents' folders, found without reading any. Subagents' only if asked. */
export async function locateSessions(
  { agent, settings = {} }: FindOptions = {},
  subagents = false,
): Promise<SessionFile[]> {
  const found = (agent ? [agent] : AGENTS).map(async (agent) =>
    (await agent.store.locate(settings, subagents)).map((file) => ({ agent, ...file }))
  );
  return (await Promise.all(found)).flat();
}

/** The sessions that pare sees and does not read, by folder, without those that are `located` in another form. */
export function unreadSessions(
  { agent }: FindOptions,
  located: readonly string[],
): (UnreadSessions & { readonly agent: Agent })[] {
  const seen = (agent ? [agent] : AGENTS).flatMap((agent) =>
    agent.store.unread?.().map((sessions) => ({ ...sessions, agent })) ?? []
  );
  const read = new Set(seen.some(({ ids }) => ids.length) ? located : []);
  return seen.map((sessions) => ({ ...sessions, ids: sessions.ids.filter((id) => !read.has(id)) }))
    .filter(({ ids }) => ids.length);
}

/** Whether the session lies in its agent's folders, where it can be found again by its id. */
export function isLocatable({ agent, path }: SessionFile, settings: FolderSettings = {}): boolean {
  return agent.store.folders(settings).some((folder) => isInside(path, folder));
}

/**
 * The session that `query` names: a path, `PATH#ID` in a file of several, an id, or a unique part of one in any case.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal((await findSession("testdata/sample.jsonl")).agent.name, "claude");
 * ```
 */
export async function findSession(query: string, options: FindOptions = {}): Promise<SessionFile> {
  if (!query.trim()) throw new PareError("usage", "the session's name is empty");
  const info = statOf(query);
  if (info?.isSymlink) return linked(spelledAsOnDisk(query), options);
  const [, path, id] = info ? [] : /^(.+)#([^#/]+)$/.exec(query) ?? [];
  if (path && statOf(path)) return sessionFileAt(spelledAsOnDisk(path), { ...options, id });
  if (/[\\/]|\.(jsonl|zst|vscdb)$/.test(query) || info?.isFile) return sessionFileAt(spelledAsOnDisk(query), options);
  const wanted = query.toLowerCase();
  for (const subagents of [false, true]) {
    const matches = (await locateSessions(options, subagents)).filter(({ id }) => id?.toLowerCase().includes(wanted));
    const exact = matches.filter(({ id }) => id?.toLowerCase() === wanted), best = exact.length ? exact : matches;
    if (best.length > 1) throw new AmbiguousSessionError(query, best);
    if (best.length) return best[0];
  }
  const unread = unreadSessions(options, []).find(({ ids }) => ids.some((id) => id.toLowerCase().includes(wanted)));
  if (unread) {
    throw new PareError(
      "unknown-format",
      `"${query}" is among the sessions in ${unread.folder}, which pare does not read`,
      unread.reason,
    );
  }
  const hint = "`pare list` shows the sessions' ids, and `pare search WORDS` finds one by its title or text.";
  throw new PareError("session-not-found", `no session matches "${query}"`, hint);
}

/** A fork lies beside its source, so a link is followed unless it is what the agent sees. */
function linked(path: string, options: FindOptions): SessionFile {
  const link = sessionFileAt(path, options);
  return isLocatable(link, options.settings) ? link : sessionFileAt(Deno.realPathSync(path), { agent: link.agent });
}
