import { fileError } from "../errors.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { CHUNK_OPTIONS, converted, gathered } from "./streams.ts";

/** A larger session is unpacked into a temporary file. */
const MEMORY_BYTES = 1 << 25;
const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

export function isCompressed(head: Uint8Array): boolean {
  return MAGIC.every((byte, at) => head[at] === byte);
}

/** The content of a zstd file, in bounded memory. */
export async function decompress(source: ByteSource, path: string): Promise<ByteSource> {
  try {
    return await gathered(unpacked(source), MEMORY_BYTES);
  } catch (error) {
    throw fileError("decompress", path, error);
  }
}

/** `source` as one frame, in bounded memory. */
export async function compress(source: ByteSource): Promise<ByteSource> {
  const { createZstdCompress } = await import("node:zlib");
  return await gathered(converted(createZstdCompress(), source), MEMORY_BYTES);
}

/** A decompressor may stop at the end of a frame, and a file may have several. */
async function* unpacked(source: ByteSource): AsyncGenerator<Uint8Array> {
  const { createZstdDecompress } = await import("node:zlib");
  for (let start = 0; start < source.size;) {
    const stream = createZstdDecompress(CHUNK_OPTIONS);
    yield* converted(stream, source, {}, start);
    start += stream.bytesWritten || source.size;
  }
}
