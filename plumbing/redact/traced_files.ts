import { AGENTS } from "../agents/mod.ts";
import type { FolderSettings } from "../model/store.ts";
import { statFile } from "../jsonl/byte_source.ts";
import { readEditLog } from "../storage/edit_log.ts";
import { exciseSnapshotsFolder } from "../storage/excise_snapshots.ts";
import { absolute, exists, folderEntries, realPath, statOf } from "../storage/paths.ts";
import { stateFolder } from "../storage/user_folders.ts";

export interface TracedFile {
  readonly path: string;
  /** If not, it is only searched. */
  readonly maskable: boolean;
}

export interface TraceOptions {
  /** Where the agents' folders are. */
  readonly settings?: FolderSettings;
  /** More files or folders to mask, such as exported sessions. */
  readonly also?: readonly string[];
}

/** Every file that may hold text from a conversation, once: the agents', pare's own, and forks that lie elsewhere. */
export function tracedFiles({ settings = {}, also = [] }: TraceOptions): TracedFile[] {
  const traces = AGENTS.map(({ store }) =>
    store.traces?.(settings) ?? { maskable: store.folders(settings), readOnly: [] }
  );
  const loose = readEditLog().flatMap((entry) =>
    entry.event === "fork" ? [entry.source_path, entry.path] : [entry.path]
  );
  // A mistyped path must not pass for a clean one.
  for (const path of also) if (!exists(path)) statFile(path);
  const files: TracedFile[] = [], seen = new Set<string>();
  const visit = (path: string, isFolder: boolean, maskable: boolean): void => {
    if (seen.has(path)) return;
    seen.add(path);
    if (!isFolder) return void files.push({ path, maskable });
    for (const { name, isFile, isDirectory, isSymlink } of folderEntries(path)) {
      if (isFile || isDirectory) visit(`${path}/${name}`, isDirectory, maskable);
      else if (isSymlink && maskable && leadsToSessions(`${path}/${name}`)) visitRoot(`${path}/${name}`, maskable);
    }
  };
  const visitRoot = (root: string, maskable: boolean): void => {
    const path = realPath(absolute(root)), info = statOf(path);
    if (info?.isFile || info?.isDirectory) visit(path, info.isDirectory, maskable);
  };
  const own = [stateFolder(), exciseSnapshotsFolder(), ...also, ...new Set(loose)];
  for (const root of [...traces.flatMap(({ maskable }) => maskable), ...own]) visitRoot(root, true);
  for (const root of traces.flatMap(({ readOnly }) => readOnly)) visitRoot(root, false);
  return files;
}

/** People link sessions and project folders in from other disks. Any other link may lead to a file that needs its key. */
function leadsToSessions(link: string): boolean {
  const isSession = (name: string): boolean => /\.jsonl(?:\.zst)?$/.test(name);
  return isSession(link) || folderEntries(link).some(({ name }) => isSession(name));
}
