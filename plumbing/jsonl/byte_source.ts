import { fileError, PareError } from "../errors.ts";

/** Bytes that can be read at any offset. It holds nothing open, so it needs no closing. */
export interface ByteSource {
  /** Fixed when the source is made: what a running agent appends later is not seen. */
  readonly size: number;
  /** Set when the bytes are exactly the start of this file. */
  readonly file?: string;
  /** What that file was like at the time, by which a later change is noticed. */
  readonly info?: Deno.FileInfo;
  /** They continue another file, or would if that were there. They can then change while their own file does not. */
  readonly hasBase?: boolean;
  /** Fills `into` from `offset`. The range must lie within `size`. */
  read(into: Uint8Array, offset: number): void;
}

/** The facts about a regular file, or an error that says what `path` is instead. */
export function statFile(path: string): Deno.FileInfo {
  let info: Deno.FileInfo;
  try {
    info = Deno.statSync(path);
  } catch (error) {
    throw fileError("read", path, error);
  }
  if (info.isFile) return info;
  throw info.isDirectory
    ? new PareError("not-a-file", `${path} is a folder, not a session file`)
    : new PareError("not-a-file", `${path} is a pipe or device, not a session file`, "Save it to a file first.");
}

/** Fills `into` from an open file, and says whether the file was long enough. */
export function readFully(file: Deno.FsFile, into: Uint8Array, offset: number): boolean {
  file.seekSync(offset, Deno.SeekMode.Start);
  for (let done = 0; done < into.length;) {
    const count = file.readSync(done ? into.subarray(done) : into);
    if (!count) return false;
    done += count;
  }
  return true;
}

/** A file as it is now. Reading fails if it is later replaced or cut short. */
export function fileSource(path: string, info: Deno.FileInfo = statFile(path)): ByteSource {
  let reads = 0;
  const read = (into: Uint8Array, offset: number): void => {
    let file: Deno.FsFile | undefined;
    try {
      file = Deno.openSync(path);
      const replaced = reads++ > 0 && file.statSync().ino !== info.ino;
      if (replaced || !readFully(file, into, offset)) {
        throw new PareError("source-changed", `${path} was rewritten while it was being read`, "Try again.");
      }
    } catch (error) {
      throw fileError("read", path, error);
    } finally {
      file?.close();
    }
  };
  return { size: info.size, file: path, info, read };
}

export function memorySource(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, read: (into, offset) => into.set(bytes.subarray(offset, offset + into.length)) };
}

/** A copy of so many bytes from `offset` on, or of fewer where the source ends sooner. */
export function bytesAt(source: ByteSource, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(Math.min(length, source.size - offset));
  source.read(bytes, offset);
  return bytes;
}

const CHUNK_BYTES = 1 << 20;

/** `source` from `start` on. Each chunk overwrites the one before: fresh ones would pile up between collections. */
export function* chunksOf(source: ByteSource, start: number = 0): Generator<Uint8Array> {
  const buffer = new Uint8Array(Math.min(CHUNK_BYTES, source.size));
  for (let offset = start; offset < source.size; offset += CHUNK_BYTES) {
    const chunk = buffer.subarray(0, source.size - offset);
    source.read(chunk, offset);
    yield chunk;
  }
}
