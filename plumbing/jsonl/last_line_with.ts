import type { ByteSource } from "./byte_source.ts";
import type { Json } from "./json.ts";
import { parseRecord } from "./parse_record.ts";
import { scanLines } from "./scan_lines.ts";

/** Its text is small enough for V8's young generation, whose memory is used again. */
const CHUNK_BYTES = 1 << 15;

/** The last line before the offset `end` that has this ASCII text and whose record passes. It reads from the end. */
export function lastLineWith(
  source: ByteSource,
  text: string,
  passes: (record: Json) => boolean,
  end: number = source.size,
): { offset: number; record: Json } | undefined {
  for (let at = lastIndexIn(source, text, end); at >= 0;) {
    const offset = lastIndexIn(source, "\n", at) + 1;
    let record: Json | undefined;
    scanLines(source, (bytes) => void (record = parseRecord(bytes)), {
      from: offset,
      to: offset + 1,
      chunkBytes: 1 << 14,
    });
    if (record && passes(record)) return { offset, record };
    at = lastIndexIn(source, text, offset);
  }
  return undefined;
}

function lastIndexIn(source: ByteSource, text: string, end: number): number {
  const buffer = new Uint8Array(CHUNK_BYTES), decoder = new TextDecoder("latin1");
  while (end >= text.length) {
    const start = Math.max(0, end - CHUNK_BYTES);
    source.read(buffer.subarray(0, end - start), start);
    const chunk = decoder.decode(buffer.subarray(0, end - start));
    // V8 searches forwards several times faster than backwards.
    if (chunk.includes(text)) return start + chunk.lastIndexOf(text);
    if (!start) break;
    end = start + text.length - 1;
  }
  return -1;
}
