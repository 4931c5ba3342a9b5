import { PareError } from "../errors.ts";

const OBJECTS_FILE = /\/objects\/(?:[\da-f]{2}\/[\da-f]{38,62}|pack\/[^/]+\.pack)$/;
const LARGEST_PACK = 2 ** 30;
const [COUNT_AT, HEADER_BYTES] = [8, 12];
/** The kinds of entry that name their base, by its distance or by its id. */
const [OFFSET_DELTA, ID_DELTA, ID_BYTES] = [6, 7, 20];

type Inflated = { readonly buffer: Uint8Array; readonly engine: { readonly bytesWritten: number } };

export function holdsGitObjects(path: string): boolean {
  return OBJECTS_FILE.test(path);
}

/**
 * The objects in one of git's files, inflated one after the other. An object that is stored as a change to another
 * gives only what it adds.
 */
export async function* inflatedObjects(path: string): AsyncGenerator<Uint8Array> {
  if (Deno.statSync(path).size > LARGEST_PACK) throw new PareError("too-large", "it is a git pack of over 1 GB");
  const { inflateSync } = await import("node:zlib"), bytes = Deno.readFileSync(path);
  if (!path.endsWith(".pack")) return yield inflateSync(bytes);
  const count = new DataView(bytes.buffer, bytes.byteOffset).getUint32(COUNT_AT);
  for (let done = 0, at = HEADER_BYTES; done < count; done++) {
    at = pastEntryHeader(bytes, at);
    const { buffer, engine } = inflateSync(bytes.subarray(at), { info: true }) as unknown as Inflated;
    at += engine.bytesWritten;
    yield buffer;
  }
}

function pastEntryHeader(pack: Uint8Array, start: number): number {
  const kind = (pack[start] >> 4) & 7, end = pastNumber(pack, start);
  if (kind === OFFSET_DELTA) return pastNumber(pack, end);
  return kind === ID_DELTA ? end + ID_BYTES : end;
}

/** Each byte of a number but its last has the high bit set. */
function pastNumber(pack: Uint8Array, at: number): number {
  while (pack[at] & 0x80) at++;
  return at + 1;
}
