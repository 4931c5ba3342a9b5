import type { ByteSource } from "../jsonl/byte_source.ts";
import type { Fork, NewSession, Plan } from "./plan.ts";
import type { About, Session, SessionFile } from "./session.ts";

export type LocatedFile = Omit<SessionFile, "agent">;

/** The settings that say where sessions are. */
export interface FolderSettings {
  /** Further folders in which Claude Code keeps sessions. */
  readonly claude?: { readonly configDirs?: readonly string[] };
  /** One folder of project folders, in place of all others. Only an agent that keeps such a folder looks there. */
  readonly projectsDir?: string;
}

/** Sessions that pare sees and does not read. Some may also be there in a form that it does. */
export interface UnreadSessions {
  readonly ids: readonly string[];
  readonly folder: string;
  /** Why, and what would help, in sentences. */
  readonly reason: string;
}

/** A file that the agent keeps beside a session, and a fork needs its own copy of. */
export interface SideFile {
  readonly from: string;
  readonly to: string;
}

/** A file beside a new session that tells the agent's list about it. */
export interface Manifest {
  readonly path: string;
  readonly text: string;
}

/** A file outside a session that holds more of its steps. */
export interface StepFile {
  /** All of an output that was too large to send, or a subagent's transcript. */
  readonly kind: "output" | "subagent";
  /** It need not exist any more. */
  readonly path: string;
  /** The message that names it, if one does. */
  readonly index?: number;
}

/** Where text from an agent's conversations can end up. Each path is a file or a folder, and need not exist. */
export interface Traces {
  /** What `redact` overwrites in place: sessions, prompt histories, pasted text, tool output, backups, logs. */
  readonly maskable: readonly string[];
  /** What it only reports: databases, and settings that may need the secret. A maskable path may lie inside these. */
  readonly readOnly: readonly string[];
  readonly temporary?: TemporaryFiles;
}

/** The files that an agent leaves in the system's temporary folder, which are known only from the sessions that name them. */
export interface TemporaryFiles {
  /** Each such path has one of these, as JSON spells it. Seven characters without a common word are found fastest. */
  readonly markers: readonly string[];
  /** How such a path ends, with forward slashes. */
  readonly name: RegExp;
}

/** A database of an agent's that has text of a session whose own files are gone. */
export type LeftText = {
  readonly path: string;
  /** How the user removes the text, as a sentence. */
  readonly hint: string;
};

/** Lines of JSON that a file holds inside one JSON document. */
export interface JsonDocument {
  /** The lines in `source`, or `source` itself if it is no such document. */
  lines(source: ByteSource): ByteSource;
  /** The same in the order of the file, if that is not the order in which the client reads them. */
  unsortedLines(source: ByteSource): ByteSource | undefined;
  /** Where each of those lines lies in `source`. None if it is no such document. */
  extents(source: ByteSource): Extent[];
  /** What stands before the line with this index. */
  before(index: number): string;
  /** What follows the last of so many lines. */
  end(count: number): string;
}

export interface Extent {
  readonly offset: number;
  readonly length: number;
}

/** One session in a database. */
export interface StoredSession {
  readonly path: string;
  readonly id: string;
}

/** A file that holds many sessions, and that pare never writes. */
export interface Database {
  /** Whether the file at `path` is such a database. */
  holds(path: string): boolean;
  /** When a session last changed, in milliseconds, and its size. */
  stamp(session: StoredSession): { readonly modified: number; readonly size: number } | undefined;
  /** How the user removes a session from it, as a sentence. */
  removalHint(id: string): string;
  /** Where `forkPath` or `newPath` can be the database, which then need not exist yet. */
  readonly importer?: Importer;
}

/** Has the agent's own client add sessions to its database, and remove them. */
export interface Importer {
  has(session: StoredSession): boolean;
  /** `written` is a file of its own. If the import fails, a part may remain. */
  add(session: StoredSession, written: Session): Promise<void>;
  remove(session: StoredSession): Promise<void>;
}

/** The form of an agent's session ids. */
export interface Ids {
  /** What such an id is, for an error: "a UUID". */
  readonly form: string;
  create(): string;
  /** `text` in its usual spelling, or undefined if it is no such id. */
  parse(text: string): string | undefined;
}

/** Where an agent's sessions are, how to open one, and where a new one goes. */
export interface Store<Facts = unknown, Links = unknown> {
  // Finding

  /** The folders under which the agent keeps sessions, whether or not they exist. */
  folders(settings: FolderSettings): string[];
  /** Every session in those folders, from names alone wherever possible. Subagents' only if asked. */
  locate(settings: FolderSettings, subagents: boolean): LocatedFile[] | Promise<LocatedFile[]>;
  /** The session at `path`, with the id and title that are kept outside its content. */
  identify(path: string): Pick<SessionFile, "id" | "title" | "autoTitle" | "subagent">;
  /** The agent's own name for the session's project. */
  project(path: string, about: About): string;
  /** The folder in which the session last worked, where that is not simply the last one that it recorded. */
  workFolder?(path: string, about: About): string | undefined;
  /** How the file's name disagrees with its content, as a clause, for a client that then refuses it. */
  misnamed?(session: Session<Facts, Links>): string | undefined;
  /** The sessions in those folders that are in a form which pare does not read. */
  unread?(): UnreadSessions[];

  // Opening what is not a plain file of JSON lines

  /** Whether a file that starts with these bytes is the agent's. */
  recognisesBytes?(head: Uint8Array, path: string): boolean;
  /** The session as lines of JSON. Undefined if the file is those. With `ends`, the middle may be left out. */
  open?(file: SessionFile, ends: boolean): ByteSource | Promise<ByteSource> | undefined;
  /** Set if a session's file is one JSON document. */
  readonly document?: JsonDocument;
  /** Set if sessions can lie in a database. */
  readonly database?: Database;

  // Writing

  readonly ids: Ids;
  /** Where the agent will look for the fork. */
  forkPath(session: Session<Facts, Links>, fork: Fork): string;
  /** The fork is a side-car under a fixed name, which the next edit replaces. */
  readonly sideCar?: boolean;
  /** Where the agent will look for a session that `format.assemble` made. */
  newPath?(session: NewSession, settings: FolderSettings): string;
  /** What tells the agent's list about a fork or a new session at `path`. */
  manifest?(path: string, fork: Fork, about: About): Manifest;

  // A session's other files

  /** What a fork needs its own copy of. */
  sideFiles?(session: Session<Facts, Links>, plan: Plan<Facts>, fork: Fork): SideFile[];
  /** What the archive keeps with a source, so that `recall` can lead to it. */
  stepFiles?(session: Session<Facts, Links>): StepFile[];
  /** The files and folders that `rm` removes with a session, whether or not they exist. By default, its one file. */
  ownFiles?(file: SessionFile): string[];
  /** The ids of the sessions that the agent could not read without this one's files. */
  dependants?(file: SessionFile): Promise<string[]>;
  /** Where the session's text stays once its own files are gone. */
  leftInDatabases?(file: SessionFile): LeftText[];
  /** Where `redact` looks. A SQLite file is only ever reported, wherever it lies. */
  traces(settings: FolderSettings): Traces;
}

/** The database that the file at `path` is, if it is one. */
export function databaseAt({ agent, path }: Pick<SessionFile, "agent" | "path">): Database | undefined {
  const { database } = agent.store;
  return database?.holds(path) ? database : undefined;
}

/** When a session in a database last changed, and its size. Undefined for a session that has a file of its own. */
export function databaseStamp(file: Pick<SessionFile, "agent" | "path" | "id">): ReturnType<Database["stamp"]> {
  const { path, id } = file;
  return id === undefined ? undefined : databaseAt(file)?.stamp({ path, id });
}
