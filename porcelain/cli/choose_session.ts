import { agentNamed, AGENTS } from "../../plumbing/agents/mod.ts";
import { AmbiguousSessionError, type FindOptions, findSession } from "../../plumbing/find/find_session.ts";
import type { Session, SessionFile } from "../../plumbing/model/session.ts";
import { type ReadOptions, readSession } from "../../plumbing/read/read_session.ts";
import { absolute } from "../../plumbing/storage/paths.ts";
import { unreadableWarnings } from "../../plumbing/write/fork_record.ts";
import { notify, warn } from "../output/notify.ts";
import { withProgress } from "../output/progress.ts";
import { choiceFlag, type Flag, type Flags, textFlag, usageError } from "./command.ts";
import { currentSettings } from "./current_settings.ts";

export const toolFlag: Flag<string | undefined> = choiceFlag(
  ["auto", ...AGENTS.map(({ name }) => name)],
  "Look only at this agent's sessions, or read a file in its format",
);

/** The flags of every command that takes a `SESSION`. */
export const sessionFlags = {
  session: textFlag("SESSION", "The session: a path, an id or part of one"),
  tool: toolFlag,
};

export type SessionFlags = Partial<Flags<typeof sessionFlags>>;

export async function findOptions({ tool }: SessionFlags): Promise<FindOptions> {
  const settings = await currentSettings(), { projectsDir } = settings;
  const confined = projectsDir === undefined
    ? undefined
    : AGENTS.find((agent) => agent.store.folders(settings).includes(absolute(projectsDir)));
  return { agent: agentNamed(tool) ?? confined, settings };
}

/** `findSession`, with titles to choose by where the name is ambiguous. */
export async function findNamed(query: string, options: FindOptions): Promise<SessionFile> {
  try {
    return await findSession(query, options);
  } catch (error) {
    if (!(error instanceof AmbiguousSessionError)) throw error;
    throw await (await import("../listing/with_titles.ts")).withTitles(error);
  }
}

/** The session that a command is about. Left out, it is the enclosing one or this project's newest, and stderr says which. */
export async function chooseSession(flags: SessionFlags, argument: string | undefined): Promise<SessionFile> {
  if (argument !== undefined && flags.session !== undefined && argument !== flags.session) {
    throw usageError(`two sessions are named: "${argument}" and "${flags.session}"`);
  }
  const query = argument ?? flags.session, options = await findOptions(flags);
  if (query !== undefined) return findNamed(query, options);
  const { defaultSession } = await import("../../plumbing/find/default_session.ts");
  const { file, enclosing, superseded } = await defaultSession(options);
  const which = enclosing ? "the session that this runs in" : "this project's newest session";
  notify(`using ${superseded && enclosing ? "the fork that supersedes " : ""}${which}, ${file.id ?? file.path}`);
  return file;
}

interface LoadOptions extends ReadOptions {
  /** The caller reports unreadable lines itself. */
  readonly quiet?: boolean;
}

/** Reads a session, with progress if that is slow and a warning for lines that cannot be read. */
export async function loadSession(file: SessionFile, options: LoadOptions = {}): Promise<Session> {
  const session = await withProgress("reading", (onProgress) => readSession(file, { ...options, onProgress }));
  if (!options.quiet) unreadableWarnings(session).forEach(warn);
  return session;
}

/** `chooseSession`, then `loadSession`. */
export async function loadChosen(
  flags: SessionFlags,
  argument: string | undefined,
  options?: LoadOptions,
): Promise<Session> {
  return loadSession(await chooseSession(flags, argument), options);
}
