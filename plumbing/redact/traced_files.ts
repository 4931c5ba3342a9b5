import { AGENTS } from "../agents/mod.ts";
import { fileError } from "../errors.ts";
import { type ByteSource, statFile } from "../jsonl/byte_source.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import type { FolderSettings } from "../model/store.ts";
import { readEditLog } from "../storage/edit_log.ts";
import { exciseSnapshotsFolder } from "../storage/excise_snapshots.ts";
import {
  absolute,
  dirname,
  exists,
  extname,
  folderEntries,
  normalize,
  realPath,
  statOf,
  targetStatOf,
} from "../storage/paths.ts";
import { stateFolder } from "../storage/user_folders.ts";
import { TemporaryNames } from "./temporary_names.ts";

export interface TracedFile {
  readonly path: string;
  /** Why it is only searched, if it is: it may be a setting, or a link leads to it from among sessions. */
  readonly keptAs?: "setting" | "linked";
  /** Why it cannot be searched. It may then be a folder. */
  readonly failure?: string;
}

/** Whose files to search. */
export interface TraceOptions {
  /** Where the agents' folders are. */
  readonly settings?: FolderSettings;
  /** More files or folders to mask, such as exported sessions. */
  readonly also?: readonly string[];
}

const SESSION_NAME = /\.jsonl(?:\.zst)?$/;
/** Codex has a folder for each year, month and day. */
const DATE_PART = /^\d+$/;

/** Every file that may hold text from a conversation, once: the agents', pare's own, and forks that lie elsewhere. */
export class TracedFiles {
  /** It grows with `addNamedIn`. */
  readonly all: TracedFile[] = [];
  readonly temporaryNames: TemporaryNames;
  readonly #seen = new Set<string>();
  /** Visited last, since another way may lead to the same files and allow them to be masked. */
  readonly #otherLinks: string[] = [];

  constructor({ settings = {}, also = [] }: TraceOptions) {
    const traces = AGENTS.map(({ store }) => store.traces(settings));
    this.temporaryNames = new TemporaryNames(traces.flatMap(({ temporary }) => temporary ?? []));
    // A mistyped path must not pass for a clean one.
    for (const path of also) if (!exists(path)) statFile(path);
    const own = [stateFolder(), exciseSnapshotsFolder()];
    for (const root of [...traces.flatMap(({ maskable }) => maskable), ...own]) this.#addRoot(root);
    const edited = readEditLog().flatMap((entry) =>
      entry.event === "fork" ? [entry.source_path, entry.path] : [entry.path]
    );
    for (const path of new Set([...also, ...edited])) this.#addLoose(absolute(path));
    for (const root of traces.flatMap(({ readOnly }) => readOnly)) this.#addRoot(root, "setting");
    for (const link of this.#otherLinks) this.#addRoot(link, "linked");
  }

  /** Adds the temporary files that a file names. */
  addNamedIn(source: ByteSource): void {
    const paths: string[] = [];
    scanLines(source, (line) => void paths.push(...this.temporaryNames.pathsIn(line)));
    for (const path of paths) {
      // This names one whose folder cannot be read.
      if (!exists(path)) {
        this.#addRoot(path);
        continue;
      }
      const target = realPath(path);
      // Any tool may print such a name, and a link under it may lead anywhere.
      const isOwn = SESSION_NAME.test(target) || !Deno.lstatSync(path).isSymlink;
      if (statOf(target)?.isFile) this.#addRoot(target, isOwn ? undefined : "linked");
    }
  }

  /** A session outside its agent's folder has its side files beside it. */
  #addLoose(path: string): void {
    if (this.#seen.has(path)) return;
    const sideFiles = AGENTS.flatMap((agent) => agent.store.ownFiles?.({ agent, path }) ?? []);
    for (const root of [path, ...sideFiles]) this.#addRoot(root);
  }

  #addRoot(root: string, keptAs?: TracedFile["keptAs"]): void {
    try {
      const info = Deno.statSync(root);
      if (info.isFile || info.isDirectory) this.#add(realPath(absolute(root)), info.isDirectory, keptAs);
    } catch (error) {
      const isMissing = error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
      if (!isMissing) this.#addFailure(root, fileError("read", "it", error).message);
      else if (!keptAs) this.#addBrokenLink(absolute(root));
    }
  }

  #add(path: string, isFolder: boolean, keptAs: TracedFile["keptAs"]): void {
    if (this.#seen.has(path)) return;
    let entries: Deno.DirEntry[] = [];
    try {
      if (isFolder) entries = [...Deno.readDirSync(path)];
      else this.all.push({ path, keptAs });
    } catch (error) {
      if (exists(path)) this.#addFailure(path, fileError("read", "it", error).message);
    }
    this.#seen.add(path);
    for (const { name, isFile, isDirectory, isSymlink } of entries) {
      if (isFile || isDirectory) this.#add(`${path}/${name}`, isDirectory, keptAs);
      else if (isSymlink && !keptAs) this.#addLink(`${path}/${name}`);
    }
  }

  /** People link sessions and project folders in from other disks. Any other link may lead to a file that needs its key. */
  #addLink(link: string): void {
    if (leadsToSessions(link)) return this.#addRoot(link);
    if (!extname(link)) this.#addBrokenLink(link);
    this.#otherLinks.push(link);
  }

  /** Names the link, at `path` or above it, that leads to a disk which is not there now. */
  #addBrokenLink(path: string): void {
    while (!exists(path) && dirname(path) !== path) path = dirname(path);
    if (!statOf(path)?.isSymlink || targetStatOf(path)) return;
    const target = absolute(dirname(path), normalize(Deno.readLinkSync(path)));
    // A link such as `latest` outlives the log beside it.
    if (realPath(dirname(target)) === realPath(dirname(path))) return;
    this.#addFailure(path, `it is a link to ${target}, which is not there`);
  }

  #addFailure(path: string, failure: string): void {
    if (!this.#seen.has(path)) this.all.push({ path, failure });
    this.#seen.add(path);
  }
}

function leadsToSessions(path: string): boolean {
  return SESSION_NAME.test(path) ||
    folderEntries(path).some(({ name, isDirectory }) =>
      SESSION_NAME.test(name) || (isDirectory && DATE_PART.test(name) && leadsToSessions(`${path}/${name}`))
    );
}
