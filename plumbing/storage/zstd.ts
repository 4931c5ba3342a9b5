import { fileError } from "../errors.ts";
import { bytesAt, type ByteSource, memorySource, readFully } from "../jsonl/byte_source.ts";
import { namelessFile, writeAll } from "./open_files.ts";

const INPUT_BYTES = 1 << 14;
const OUTPUT_BYTES = 1 << 18;
/** A larger session is unpacked into a temporary file. */
const MEMORY_BYTES = 1 << 25;
const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

export function isCompressed(head: Uint8Array): boolean {
  return MAGIC.every((byte, at) => head[at] === byte);
}

/** The content of a zstd file, in bounded memory. */
export async function decompress(source: ByteSource, path: string): Promise<ByteSource> {
  try {
    return await gathered(unpacked(source));
  } catch (error) {
    throw fileError("decompress", path, error);
  }
}

/** `source` as one frame, in bounded memory. */
export async function compress(source: ByteSource): Promise<ByteSource> {
  const [{ createZstdCompress }, { Readable }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  function* chunks(): Generator<Uint8Array> {
    for (let offset = 0; offset < source.size; offset += OUTPUT_BYTES) yield bytesAt(source, offset, OUTPUT_BYTES);
  }
  return await gathered(Readable.from(chunks()).compose(createZstdCompress()));
}

async function gathered(chunks: AsyncIterable<Uint8Array>): Promise<ByteSource> {
  let held: Uint8Array[] = [], size = 0, file: Deno.FsFile | undefined;
  try {
    for await (const chunk of chunks) {
      held.push(chunk);
      size += chunk.length;
      if (size <= MEMORY_BYTES) continue;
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

/** A decompressor may stop at the end of a frame, and a file may have several. */
async function* unpacked(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { createZstdDecompress } = await import("node:zlib");
  for (let start = 0; start < source.size;) {
    const stream = createZstdDecompress({ chunkSize: OUTPUT_BYTES });
    let offset = start;
    const feed = (): void => {
      if (stream.destroyed) return;
      if (offset === source.size || stream.bytesWritten < offset - start) return void stream.end();
      const chunk = new Uint8Array(Math.min(INPUT_BYTES, source.size - offset));
      try {
        source.read(chunk, offset);
      } catch (error) {
        return void stream.destroy(error as Error);
      }
      offset += chunk.length;
      stream.write(chunk, feed);
    };
    feed();
    yield* stream;
    start += stream.bytesWritten || source.size;
  }
}
