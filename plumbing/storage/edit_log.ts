import { parseObject } from "../jsonl/json.ts";
import { AtomicFile, removeQuietly } from "./atomic_file.ts";
import { exists, join } from "./paths.ts";
import { appendLines, checkVersion, lockState, readIfThere, STORAGE_VERSION } from "./state_folder.ts";
import { hasStateFolder, stateFolder } from "./user_folders.ts";

/** The compacted history that a flat fork left out. */
export interface CompactedHistory {
  /** The id of the snapshot that has it. */
  readonly source: string;
  /** How many lines that session had when it was forked. */
  readonly lines: number;
  /** The indices of those that the edit removed or changed on purpose. */
  readonly dropped: readonly number[];
}

/** What a session needs from pare's state folder. The log says it of a session, and a snapshot's label of its content. */
export interface Needs {
  /** The ids of the snapshots that its references and its history lead to. Those may need others in turn. */
  readonly sources: readonly string[];
  /** Null if it has none to show. Absent if an earlier pare or the agent made the session, so that nobody knows. */
  readonly history?: CompactedHistory | null;
}

/**
 * What the log records. `path` is the file that was written, and `needs` is what it needs from then on. No entry holds
 * text from a session.
 */
export type EditLogEvent =
  & { readonly path: string; readonly agent?: string; readonly session_id?: string; readonly needs?: Needs }
  /** It was undone, is an undoing, or came before something that cannot be undone. */
  & { readonly final?: boolean }
  & (
    /** `snapshot` has what was there before, and `size` is that of the new file. */
    | { readonly event: "edit"; readonly snapshot: string; readonly size: number }
    | { readonly event: "rollback"; readonly snapshot: string; readonly size: number; readonly restored: string }
    /** All that one command removes has one `batch`. */
    | { readonly event: "remove"; readonly snapshot: string; readonly batch?: string }
    /** `agent` and `session_id` are the source's. `fork_agent` is set for a hand-off. */
    | {
      readonly event: "fork";
      readonly source_path: string;
      /** The latest time on any of the source's lines. */
      readonly source_time?: string;
      /** The bytes of the source, and of the fork, where those are plain files that the agent appends to. */
      readonly source_size?: number;
      readonly size?: number;
      /** The fork is a trim that dropped no prompt and no step. */
      readonly plain?: boolean;
      readonly fork_id?: string;
      readonly fork_agent?: string;
    }
    /** A session was compacted, restored, or found to hold references. */
    | { readonly event: "keep" }
  );

export type EditLogEntry = EditLogEvent & { readonly version: number; readonly time: string };

const FILE = "edit-log.jsonl";

export function appendToEditLog(event: EditLogEvent): void {
  appendLines(FILE, [JSON.stringify({ version: STORAGE_VERSION, time: new Date().toISOString(), ...event })]);
}

/** Puts these entries out of the reach of `undo`. */
export async function makeFinal(which: (entry: EditLogEntry) => boolean): Promise<void> {
  using _lock = await lockState();
  rewriteEditLog(readEditLog().map((entry) => which(entry) ? { ...entry, final: true } : entry));
}

/** Replaces the log by these entries, or removes it if there are none. The state folder must be locked. */
export function rewriteEditLog(entries: readonly EditLogEntry[]): void {
  const path = join(stateFolder(), FILE);
  if (!entries.length) return removeQuietly(path);
  using file = new AtomicFile(path, 0o600);
  for (const entry of entries) file.writeText(`${JSON.stringify(entry)}\n`);
  file.replace();
}

/**
 * The log's entries, oldest first and without torn ones. Throws if any has a newer format. With `about`, it may leave
 * out those that mention neither its id nor its path.
 */
export function readEditLog(about?: { readonly path: string; readonly id?: string }): EditLogEntry[] {
  if (!hasStateFolder()) return [];
  const path = join(stateFolder(), FILE), text = exists(path) ? readIfThere(path) : "";
  const lines = about ? linesAbout(text, about) : text.split("\n");
  return lines.flatMap((line) => {
    const entry = parseObject(line);
    checkVersion(path, entry?.version);
    return typeof entry?.path === "string" ? [entry as unknown as EditLogEntry] : [];
  });
}

/** Every edit asks this, and a log can have thousands of lines. The last one shows whether a newer pare is in use. */
function linesAbout(text: string, { path, id = path }: { readonly path: string; readonly id?: string }): string[] {
  const starts = new Set([text.lastIndexOf("\n", text.length - 2) + 1]);
  for (const mention of [JSON.stringify(path), JSON.stringify(id)]) {
    for (let at = text.indexOf(mention); at >= 0; at = text.indexOf(mention, at + 1)) {
      starts.add(text.lastIndexOf("\n", at) + 1);
    }
  }
  return [...starts].sort((a, b) => a - b).map((start) =>
    text.slice(start, text.indexOf("\n", start) + 1 || undefined)
  );
}
