import { startsDatabase } from "../agents/shared/sqlite.ts";
import { fileError, PareError, wherePossible } from "../errors.ts";
import { bytesAt, type ByteSource, chunksOf, readFully } from "../jsonl/byte_source.ts";
import { AtomicFile, syncQuietly } from "../storage/atomic_file.ts";
import { gunzip, gzip, readLabel } from "../storage/gzip.ts";
import { syncFile, writeAll } from "../storage/open_files.ts";
import { dirname, exists, modeOf, statOf } from "../storage/paths.ts";
import { spooled } from "../storage/streams.ts";
import { compress, decompress, isCompressed } from "../storage/zstd.ts";
import { holdsGitObjects, inflatedObjects } from "./git_objects.ts";
import { type Patch, patchedSource } from "./patches.ts";

const HEAD_BYTES = 512;
const DATABASE_PART = /-(?:wal|shm|journal)$/;
/** A crash can leave NUL bytes in a session, and a command can print them. */
const TEXT_NAME = /\.(?:jsonl|txt|log|output)(?:\.\w+)?$/;

/** Whether a file that starts with `head` holds text that a search of its bytes would miss. */
export function isPacked(head: Uint8Array, path: string): boolean {
  return isGzip(head) || isCompressed(head) || startsDatabase(head) || holdsGitObjects(path);
}

function isGzip([first, second]: Uint8Array): boolean {
  return first === 0x1f && second === 0x8b;
}

/** By its byte order mark, which Windows PowerShell writes. */
function isUtf16([first, second]: Uint8Array): boolean {
  return (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
}

/** What a file holds, unpacked, as it was when it was opened. `withContent` makes one. */
export class FileContent {
  source: ByteSource;
  kind: "text" | "database" | "git" | "binary" = "text";
  readonly #files: Deno.FsFile[];
  readonly #info: Deno.FileInfo;
  #isGzip = false;
  #isZstd = false;

  constructor(readonly path: string) {
    this.#files = [Deno.openSync(path)];
    this.#info = this.#files[0].statSync();
    this.source = this.#sourceOf(this.#files[0], this.#info.size);
  }

  /** A snapshot of a compressed rollout is packed twice. */
  async unpack(): Promise<void> {
    let head = this.#head();
    const isGit = holdsGitObjects(this.path);
    this.#isGzip = isGzip(head);
    if (this.#isGzip || isGit) {
      const file = await spooled(isGit ? inflatedObjects(this.path) : gunzip(this.path));
      this.#files.push(file);
      this.source = this.#sourceOf(file, file.statSync().size);
      head = this.#head();
    }
    this.#isZstd = isCompressed(head);
    if (this.#isZstd) {
      this.source = await decompress(this.source, this.path);
      head = this.#head();
    }
    if (isGit) this.kind = "git";
    else if (startsDatabase(head) || DATABASE_PART.test(this.path)) this.kind = "database";
    else if (head.includes(0) && !TEXT_NAME.test(this.path) && !isUtf16(head)) this.kind = "binary";
  }

  #head(): Uint8Array {
    return bytesAt(this.source, 0, HEAD_BYTES);
  }

  #sourceOf(file: Deno.FsFile, size: number): ByteSource {
    const read = (into: Uint8Array, offset: number): void => {
      if (!readFully(file, into, offset)) throw this.#changedError();
    };
    return { size, read };
  }

  /** Applies the patches in their order. The file keeps its time, by which agents sort and expire sessions. */
  async write(patches: readonly Patch[]): Promise<void> {
    const { atime, mtime, size } = this.#info, repacks = this.#isGzip || this.#isZstd;
    if (repacks) await this.#repack(patchedSource(this.source, patches));
    else this.#overwrite(patches);
    const keepsTime = atime && mtime && (repacks || statOf(this.path)?.size === size);
    // Only its owner may set a file's time.
    if (keepsTime) wherePossible(() => Deno.utimeSync(this.path, atime, mtime));
  }

  /** No byte moves and the file stays the same file, so appends, hard links and offsets into it all survive. */
  #overwrite(patches: readonly Patch[]): void {
    using file = Deno.openSync(this.path, { read: true, write: true });
    for (const { offset, before, after } of patches) {
      const now = new Uint8Array(before.length);
      if (!readFully(file, now, offset) || now.some((byte, at) => byte !== before[at])) throw this.#changedError();
      file.seekSync(offset, Deno.SeekMode.Start);
      writeAll(file, after);
    }
    syncFile(file);
  }

  async #repack(masked: ByteSource): Promise<void> {
    const inner = this.#isZstd ? await compress(masked) : masked;
    using file = new AtomicFile(this.path, modeOf(this.#info));
    if (this.#isGzip) {
      const label = readLabel(this.path) ?? {};
      await gzip(inner, "size" in label ? { ...label, size: inner.size } : label, file);
    } else {
      for (const chunk of chunksOf(inner)) file.write(chunk);
    }
    file.giveTo(this.#info);
    file.sync();
    // Codex unpacks a rollout when it resumes it, and removes this file.
    const now = statOf(this.path);
    if (now?.ino !== this.#info.ino || now.size !== this.#info.size) throw this.#changedError();
    // Windows may refuse to replace a file that is open.
    this.#files.shift()!.close();
    file.replace();
    syncQuietly(dirname(this.path));
  }

  #changedError(): PareError {
    return new PareError("source-changed", "it was rewritten meanwhile, so try again");
  }

  [Symbol.dispose](): void {
    for (const file of this.#files) file.close();
  }
}

/** Gives `use` the content of a file. Returns why that failed, if it did and the file is still there. */
export async function withContent(
  path: string,
  use: (content: FileContent) => void | Promise<void>,
): Promise<string | undefined> {
  try {
    using content = new FileContent(path);
    await content.unpack();
    await use(content);
  } catch (error) {
    if (exists(path)) return fileError("clean", "it", error).message.replaceAll(path, "it");
  }
}
