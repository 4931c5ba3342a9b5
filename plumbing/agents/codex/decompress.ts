import { createZstdDecompress } from "node:zlib";
import { fileError } from "../../errors.ts";
import { type ByteSource, memorySource, readFully } from "../../jsonl/byte_source.ts";

const INPUT_BYTES = 1 << 14;
const OUTPUT_BYTES = 1 << 18;
/** A larger session is unpacked into a temporary file. */
const MEMORY_BYTES = 1 << 25;

/** The content of a zstd file, in bounded memory. */
export async function decompress(source: ByteSource, path: string): Promise<ByteSource> {
  let held: Uint8Array[] = [], size = 0, file: Deno.FsFile | undefined;
  try {
    for await (const chunk of unpacked(source)) {
      held.push(chunk);
      size += chunk.length;
      if (size <= MEMORY_BYTES) continue;
      file ??= namelessFile();
      for (const bytes of held) for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
      held = [];
    }
  } catch (error) {
    file?.close();
    throw fileError("decompress", path, error);
  }
  if (!file) return memorySource(await new Blob(held as BlobPart[]).bytes());
  return { size, read: (into, offset) => void readFully(file, into, offset) };
}

/** A decompressor may stop at the end of a frame, and a file may have several. */
async function* unpacked(source: ByteSource): AsyncGenerator<Uint8Array> {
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

/** It has no name from the start, so that nothing of the session is left behind, however the process ends. */
function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "pare-" }), file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
