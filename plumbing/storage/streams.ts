import type { Transform } from "node:stream";
import { type ByteSource, chunksOf, memorySource, readFully } from "../jsonl/byte_source.ts";
import { namelessFile, writeAll } from "./open_files.ts";
import type { Watch } from "./watch.ts";

/** For a stream of `node:zlib`, whose own chunks are so small that they cost time. */
export const CHUNK_OPTIONS = { chunkSize: 1 << 18 };

/** What a stream of `node:zlib` makes of `source` from `start` on, in bounded memory. */
export function converted(
  stream: Transform & { readonly bytesWritten: number },
  source: ByteSource,
  { signal, onProgress }: Watch = {},
  start: number = 0,
): AsyncIterable<Uint8Array> {
  const feed = async (): Promise<void> => {
    let done = 0;
    for (const chunk of chunksOf(source, start)) {
      // A decompressor takes nothing after the end of its frame.
      if (stream.destroyed || stream.bytesWritten < done) break;
      signal?.throwIfAborted();
      onProgress?.(done, source.size);
      await new Promise((taken) => stream.write(chunk, taken));
      done += chunk.length;
    }
    stream.end();
  };
  feed().catch((error: Error) => stream.destroy(error));
  return stream;
}

/** All of these chunks, in a file without a name, which the caller closes. */
export async function spooled(chunks: AsyncIterable<Uint8Array>): Promise<Deno.FsFile> {
  const file = namelessFile();
  try {
    for await (const bytes of chunks) writeAll(file, bytes);
  } catch (error) {
    file.close();
    throw error;
  }
  return file;
}

/** All of these chunks, in memory. If they are more than `mostBytes`, in a temporary file that stays open. */
export async function gathered(chunks: AsyncIterable<Uint8Array>, mostBytes: number): Promise<ByteSource> {
  let held: Uint8Array[] = [], size = 0, file: Deno.FsFile | undefined;
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      size += chunk.length;
      if (size <= mostBytes) continue;
      file ??= namelessFile();
      for (const bytes of held) writeAll(file, bytes);
      held = [];
    }
  } catch (error) {
    file?.close();
    throw error;
  }
  if (!file) return memorySource(await new Blob(held as BlobPart[]).bytes());
  return { size, read: (into, offset) => void readFully(file, into, offset) };
}
