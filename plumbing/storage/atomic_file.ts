import { onFile, PareError, wherePossible } from "../errors.ts";
import { isRunning } from "./is_running.ts";
import { ageOf, dirname, exists, folderEntries, join } from "./paths.ts";
import { syncFile, writeAll } from "./open_files.ts";

const BUFFER_BYTES = 1 << 18;
const TEMPORARY = /^\.pare-(\d+)-[0-9a-f]{8}\.tmp$/;
const STALE_MS = 60 * 60 * 1000;
const RENAME_PATIENCE_MS = 2000;
const encoder = new TextEncoder();

export function existsError(path: string): PareError {
  return new PareError(
    "file-exists",
    `${path} already exists`,
    "pare overwrites nothing. Choose another name, or move that file.",
  );
}

/**
 * A file that appears whole or not at all. It is written under a temporary name that no agent lists, in the folder of
 * its destination. Disposing of it before `publish` or `replace` leaves nothing behind.
 */
export class AtomicFile {
  /** Where it is until it gets its name. */
  readonly temporaryPath: string;
  /** The bytes written, once it is synced. */
  size = 0;
  replaced = false;
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  #file?: Deno.FsFile;
  #used = 0;

  constructor(readonly path: string, mode: number) {
    this.temporaryPath = temporaryPathIn(dirname(path));
    this.#file = onFile("write", path, () => Deno.openSync(this.temporaryPath, { write: true, createNew: true, mode }));
    // The mode of a new file is subject to the umask.
    wherePossible(() => Deno.chmodSync(this.temporaryPath, mode));
  }

  /** Gives it another file's owner, so that an edit under `sudo` does not lock the agent out. */
  giveTo({ uid, gid }: Deno.FileInfo): void {
    wherePossible(() => Deno.chownSync(this.temporaryPath, uid, gid));
  }

  /** Gives it another file's time of modification. Nothing may be written afterwards. */
  takeTimeOf({ mtime }: Deno.FileInfo): void {
    this.sync();
    if (mtime) wherePossible(() => Deno.utimeSync(this.temporaryPath, new Date(), mtime));
  }

  writeText(text: string): void {
    for (let rest = text; rest;) {
      const { read, written } = encoder.encodeInto(rest, this.#buffer.subarray(this.#used));
      this.#used += written;
      rest = rest.slice(read);
      if (rest) this.#flush();
    }
  }

  write(bytes: Uint8Array): void {
    if (bytes.length > BUFFER_BYTES - this.#used) this.#flush();
    if (bytes.length > BUFFER_BYTES) return onFile("write", this.path, () => writeAll(this.#file!, bytes));
    this.#buffer.set(bytes, this.#used);
    this.#used += bytes.length;
  }

  /** Puts everything on the disk, still under the temporary name. */
  sync(): void {
    if (!this.#file) return;
    this.#flush();
    onFile("write", this.path, () => syncFile(this.#file!));
    this.size = this.#file.statSync().size;
    this.#file.close();
    this.#file = undefined;
  }

  /** Gives the file its name, unless something has that name. */
  publish(): void {
    this.sync();
    onFile("write", this.path, () => {
      try {
        Deno.linkSync(this.temporaryPath, this.path);
      } catch {
        // Either the name is taken, or the file system has no hard links.
        if (exists(this.path)) throw existsError(this.path);
        Deno.renameSync(this.temporaryPath, this.path);
      }
    });
  }

  /** Gives the file its name, in place of what has it. */
  replace(): void {
    this.sync();
    onFile("write", this.path, () => renameOver(this.temporaryPath, this.path));
    this.replaced = true;
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = undefined;
    removeQuietly(this.temporaryPath);
  }

  #flush(): void {
    onFile("write", this.path, () => writeAll(this.#file!, this.#buffer.subarray(0, this.#used)));
    this.#used = 0;
  }
}

/** A new name that no agent lists. What killed processes left there goes first, since it may be what fills the disk. */
export function temporaryPathIn(folder: string): string {
  for (const { name } of folderEntries(folder)) {
    const pid = TEMPORARY.exec(name)?.[1], path = `${folder}/${name}`;
    // The age spares the files of a process on another machine that shares the folder.
    if (pid && !isRunning(Number(pid)) && ageOf(path) > STALE_MS) removeQuietly(path);
  }
  return join(folder, `.pare-${Deno.pid}-${crypto.randomUUID().slice(0, 8)}.tmp`);
}

/** Windows refuses while another program, such as a virus scanner, has the target open. That is mostly for a moment. */
function renameOver(from: string, to: string): void {
  const deadline = performance.now() + RENAME_PATIENCE_MS;
  while (true) {
    try {
      return Deno.renameSync(from, to);
    } catch (error) {
      const mayPass = Deno.build.os === "windows" && error instanceof Deno.errors.PermissionDenied;
      if (!mayPass || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** Removes a file or a folder, if it is there. */
export function removeQuietly(path: string, options?: Deno.RemoveOptions): void {
  wherePossible(() => Deno.removeSync(path, options));
}

/** Puts a file's bytes, or a folder's new names, on the disk, so that they outlast a power cut. */
export function syncQuietly(path: string): void {
  wherePossible(() => {
    // Windows syncs only what is open for writing.
    using file = Deno.openSync(path, { read: true, write: Deno.build.os === "windows" });
    file.syncSync();
  });
}
