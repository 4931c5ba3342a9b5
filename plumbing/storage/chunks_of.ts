import type { ByteSource } from "../jsonl/byte_source.ts";

const CHUNK_BYTES = 1 << 20;

/** All of `source` in order. Each chunk overwrites the one before: fresh ones would pile up between collections. */
export function* chunksOf(source: ByteSource): Generator<Uint8Array> {
  const buffer = new Uint8Array(Math.min(CHUNK_BYTES, source.size));
  for (let offset = 0; offset < source.size; offset += CHUNK_BYTES) {
    const chunk = buffer.subarray(0, source.size - offset);
    source.read(chunk, offset);
    yield chunk;
  }
}
