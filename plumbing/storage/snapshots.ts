import { fileError } from "../errors.ts";
import { type ByteSource, readFully } from "../jsonl/byte_source.ts";
import { AtomicFile, removeQuietly, syncFolder } from "./atomic_file.ts";
import { checkVersion, makeStateFolder, STORAGE_VERSION } from "./edit_log.ts";
import { gunzip, gzip, readLabel } from "./gzip.ts";
import { basename, folderEntries, join } from "./paths.ts";
import { stateFolder } from "./user_folders.ts";
import { writeAll } from "./write_all.ts";

/** What a snapshot says about the file that it was taken of. */
export interface Subject {
  readonly path: string;
  readonly mode: number;
  readonly agent?: string;
  readonly session_id?: string;
}

/** A file as it was before pare replaced it. */
export interface Snapshot extends Subject {
  readonly id: string;
  /** RFC 3339. */
  readonly created: string;
  /** In bytes, unpacked. */
  readonly size: number;
  /** The gzip file. */
  readonly snapshot_path: string;
}

/** How a caller follows and stops long work. */
export interface Watch {
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

const EXTENSION = ".jsonl.gz";

/** Saves `source` as a new snapshot, which is on the disk when this returns. */
export function takeSnapshot(source: ByteSource, subject: Subject, watch?: Watch): Promise<Snapshot> {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, "").replace("T", "-");
  return save(makeStateFolder("snapshots"), `${time}-${crypto.randomUUID().slice(0, 6)}`, source, subject, watch);
}

/** Adds a file that goes with a snapshot's session, such as a subagent's transcript. */
export function addSideSnapshot({ id }: Snapshot, source: ByteSource, subject: Subject): Promise<Snapshot> {
  return save(makeStateFolder("snapshots", id), crypto.randomUUID(), source, subject);
}

async function save(
  folder: string,
  id: string,
  source: ByteSource,
  subject: Subject,
  watch?: Watch,
): Promise<Snapshot> {
  const facts = { created: new Date().toISOString(), size: source.size, ...subject };
  using file = new AtomicFile(join(folder, id + EXTENSION), 0o600);
  await gzip(source, { format: "pare-snapshot", version: STORAGE_VERSION, ...facts }, file, watch);
  file.publish();
  syncFolder(folder);
  return { id, ...facts, snapshot_path: file.path };
}

/** The snapshot in a file, or undefined if pare did not write that. Throws if a newer pare did. */
export function readSnapshot(file: string): Snapshot | undefined {
  const { format, version, ...facts } = readLabel(file) ?? {};
  if (format !== "pare-snapshot") return undefined;
  checkVersion(file, version);
  if (typeof facts.path !== "string" || typeof facts.created !== "string") return undefined;
  return { id: basename(file, EXTENSION), ...facts, snapshot_path: file } as Snapshot;
}

/** Every snapshot, newest first. */
export function listSnapshots(): Snapshot[] {
  return snapshotsIn(join(stateFolder(), "snapshots"));
}

export function sideSnapshots(snapshot: Snapshot): Snapshot[] {
  return snapshotsIn(sideFolder(snapshot));
}

function sideFolder({ id }: Snapshot): string {
  return join(stateFolder(), "snapshots", id);
}

function snapshotsIn(folder: string): Snapshot[] {
  return folderEntries(folder)
    .flatMap(({ name, isFile }) => isFile && name.endsWith(EXTENSION) ? readSnapshot(join(folder, name)) ?? [] : [])
    .sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
}

export function removeSnapshot(snapshot: Snapshot): void {
  removeQuietly(sideFolder(snapshot), { recursive: true });
  removeQuietly(snapshot.snapshot_path);
}

/** A snapshot's bytes at any offset. They lie in a nameless file, which goes when the process ends. */
export async function openSnapshot({ snapshot_path: path }: Snapshot): Promise<ByteSource> {
  try {
    const name = Deno.makeTempFileSync({ prefix: "pare-" }), file = Deno.openSync(name, { read: true, write: true });
    Deno.removeSync(name);
    await gunzip(path, { write: (bytes) => writeAll(file, bytes) });
    return { size: file.statSync().size, read: (into, offset) => void readFully(file, into, offset) };
  } catch (error) {
    throw fileError("unpack", path, error);
  }
}
