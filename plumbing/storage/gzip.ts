// Gzip files with a label: JSON in the comment field of the header (RFC 1952), which every gunzip passes over.
import { PareError } from "../errors.ts";
import { bytesAt, type ByteSource, chunksOf, fileSource } from "../jsonl/byte_source.ts";
import { type Json, parseObject } from "../jsonl/json.ts";
import { namelessFile, writeAll } from "./open_files.ts";
import { exists } from "./paths.ts";
import type { Watch } from "./watch.ts";

interface Sink {
  write(bytes: Uint8Array): void;
}

const OUTPUT_BYTES = 1 << 17;
/** Nearly every label fits the first. */
const LABEL_BYTES = [1 << 12, 1 << 24];
const [HEADER_BYTES, FLAGS_AT, HAS_COMMENT] = [10, 3, 0x10];

/** Packs `source` into `sink`, a chunk at a time. */
export async function gzip(source: ByteSource, label: Json, sink: Sink, watch: Watch = {}): Promise<void> {
  let first = true;
  // On sessions the lowest level is several times as fast as the default, for a somewhat larger file.
  await convert(source, "createGzip", { level: 1 }, watch, (bytes) => {
    if (first) {
      sink.write(bytes.subarray(0, HEADER_BYTES).map((byte, at) => at === FLAGS_AT ? HAS_COMMENT : byte));
      sink.write(new TextEncoder().encode(`${JSON.stringify(label)}\0`));
    }
    sink.write(first ? bytes.subarray(HEADER_BYTES) : bytes);
    first = false;
  });
}

/** Unpacks any gzip file into `sink`. Throws if it is cut short or fails its checksum. */
export async function gunzip(path: string, sink: Sink, watch: Watch = {}): Promise<void> {
  const source = fileSource(path);
  try {
    if (!source.size) throw new Error("it is empty");
    await convert(source, "createGunzip", {}, watch, (bytes) => sink.write(bytes));
  } catch (error) {
    watch.signal?.throwIfAborted();
    if (error instanceof PareError) throw error;
    throw new PareError("bad-snapshot", `${path} is not a whole gzip file: ${(error as Error).message}`);
  }
}

/** The content of a gzip file, in a file without a name. */
export async function gunzipped(path: string): Promise<Deno.FsFile> {
  const file = namelessFile();
  try {
    await gunzip(path, { write: (bytes) => writeAll(file, bytes) });
  } catch (error) {
    file.close();
    throw error;
  }
  return file;
}

async function convert(
  source: ByteSource,
  method: "createGzip" | "createGunzip",
  options: { level?: number },
  { signal, onProgress }: Watch,
  write: (bytes: Uint8Array) => void,
): Promise<void> {
  const stream = (await import("node:zlib"))[method]({ ...options, chunkSize: OUTPUT_BYTES });
  const feed = async (): Promise<void> => {
    let done = 0;
    for (const chunk of chunksOf(source)) {
      if (stream.destroyed) break;
      signal?.throwIfAborted();
      onProgress?.(done, source.size);
      await new Promise((taken) => stream.write(chunk, taken));
      done += chunk.length;
    }
    stream.end();
  };
  feed().catch((error: Error) => stream.destroy(error));
  for await (const bytes of stream) write(bytes);
}

/** The label of a file that `gzip` wrote. Undefined for any other file, and for one that has just been removed. */
export function readLabel(path: string): Json | undefined {
  try {
    return exists(path) ? labelIn(fileSource(path)) : undefined;
  } catch (error) {
    if (exists(path)) throw error;
  }
}

function labelIn(source: ByteSource): Json | undefined {
  for (const length of LABEL_BYTES) {
    const head = bytesAt(source, 0, length);
    if (head[FLAGS_AT] !== HAS_COMMENT) return undefined;
    const end = head.indexOf(0, HEADER_BYTES);
    if (end >= 0) return parseObject(new TextDecoder().decode(head.subarray(HEADER_BYTES, end)));
  }
}
