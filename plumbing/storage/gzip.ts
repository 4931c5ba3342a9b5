// Gzip files with a label: JSON in the comment field of the header (RFC 1952), which every gunzip passes over.
import { PareError } from "../errors.ts";
import { bytesAt, type ByteSource, fileSource } from "../jsonl/byte_source.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import type { AtomicFile } from "./atomic_file.ts";
import { exists } from "./paths.ts";
import { CHUNK_OPTIONS, converted } from "./streams.ts";
import type { Watch } from "./watch.ts";

/** Nearly every label fits the first. */
const LABEL_BYTES = [1 << 12, 1 << 24];
const [HEADER_BYTES, FLAGS_AT, HAS_COMMENT] = [10, 3, 0x10];

/** Packs `source` into `file`, a chunk at a time. */
export async function gzip(source: ByteSource, label: Json, file: AtomicFile, watch?: Watch): Promise<void> {
  const { createGzip } = await import("node:zlib");
  let first = true;
  // On sessions the lowest level is several times as fast as the default, for a somewhat larger file.
  for await (const bytes of converted(createGzip({ ...CHUNK_OPTIONS, level: 1 }), source, watch)) {
    if (first) {
      file.write(bytes.subarray(0, HEADER_BYTES).map((byte, at) => at === FLAGS_AT ? HAS_COMMENT : byte));
      file.writeText(`${JSON.stringify(label)}\0`);
    }
    file.write(first ? bytes.subarray(HEADER_BYTES) : bytes);
    first = false;
  }
}

/** The content of any gzip file. Throws if it is cut short or fails its checksum. */
export async function* gunzip(path: string, watch: Watch = {}): AsyncGenerator<Uint8Array> {
  const { createGunzip } = await import("node:zlib");
  const source = fileSource(path);
  try {
    if (!source.size) throw new Error("it is empty");
    yield* converted(createGunzip(CHUNK_OPTIONS), source, watch);
  } catch (error) {
    watch.signal?.throwIfAborted();
    if (error instanceof PareError) throw error;
    throw new PareError("bad-snapshot", `${path} is not a whole gzip file: ${(error as Error).message}`);
  }
}

/** The label of a file that `gzip` wrote. Undefined for any other file, and for one that has just been removed. */
export function readLabel(path: string): Json | undefined {
  try {
    if (!exists(path)) return undefined;
    const source = fileSource(path);
    for (const length of LABEL_BYTES) {
      const head = bytesAt(source, 0, length);
      if (head[FLAGS_AT] !== HAS_COMMENT) return undefined;
      const end = head.indexOf(0, HEADER_BYTES);
      if (end >= 0) return parseObject(new TextDecoder().decode(head.subarray(HEADER_BYTES, end)));
    }
  } catch (error) {
    if (exists(path)) throw error;
  }
}
