import { type ByteSource, fileSource, statFile } from "../../jsonl/byte_source.ts";
import type { SessionFile } from "../../model/session.ts";
import { databaseStamp } from "../../model/store.ts";
import { openSession } from "../../read/read_session.ts";

/** A session's file, with the facts that tell whether it has changed. */
export interface StampedFile {
  /** Where the session is. */
  readonly file: SessionFile;
  /** In milliseconds. */
  readonly modified: number;
  /** Left out where rows of a database would have to be added up for it. */
  readonly size?: number;
  /** When a file of its own last changed in any way. Unlike `modified`, no program can set this back. */
  readonly changed?: number;
}

/** Told of each file that had to be left out. */
export type OnUnreadable = (path: string, error: unknown) => void;

/** The name that the agent keeps outside a session's file. */
export function outerTitle({ title, autoTitle }: SessionFile): string {
  return title ?? autoTitle ?? "";
}

export function stampFile(file: SessionFile): StampedFile & { readonly size: number } {
  const own = databaseStamp(file);
  if (own) return { file, ...own };
  const { mtime, ctime, size } = statFile(file.path);
  return { file, modified: mtime?.getTime() ?? 0, size, changed: ctime?.getTime() ?? 0 };
}

/** The files that are there, latest first. */
export function stampFiles(files: readonly SessionFile[], onUnreadable?: OnUnreadable): StampedFile[] {
  const stamped: StampedFile[] = [];
  for (const file of files) {
    try {
      stamped.push(file.modified === undefined ? stampFile(file) : { file, modified: file.modified });
    } catch (error) {
      onUnreadable?.(file.path, error);
    }
  }
  return stamped.sort(latestFirst);
}

export function latestFirst(a: StampedFile, b: StampedFile): number {
  return b.modified - a.modified || Number(a.file.path < b.file.path) - Number(a.file.path > b.file.path);
}

/** `openSession`, without asking the system again about a plain file. */
export function openStamped(stamped: StampedFile, ends = false): ByteSource | Promise<ByteSource> {
  const { file, size } = stamped, { open, document } = file.agent.store;
  return size === undefined || (file.open ?? open ?? document) ? openSession(file, ends) : plainSource(stamped);
}

/** Whether a session's lines are the bytes of its file, for as long as that is unchanged. */
export function isPlain({ file }: StampedFile, source: ByteSource): boolean {
  return source.file === file.path && !source.hasBase;
}

/** The bytes of a file that is known to hold its session's lines as they are. */
export function plainSource({ file, size = 0 }: StampedFile): ByteSource {
  return { size, file: file.path, read: (into, offset) => fileSource(file.path).read(into, offset) };
}
