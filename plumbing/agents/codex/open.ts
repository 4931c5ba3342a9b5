import { bytesAt, type ByteSource, fileSource, memorySource } from "../../jsonl/byte_source.ts";
import { asNumber, asObject } from "../../jsonl/json.ts";
import { decodeLine, parseRecord } from "../../jsonl/parse_record.ts";
import { scanLines } from "../../jsonl/scan_lines.ts";
import type { SessionFile } from "../../model/session.ts";
import { decompress, isCompressed } from "../../storage/zstd.ts";
import { type Header, headerOf } from "./describe.ts";
import { findRollout } from "./folders.ts";

/** A stretch of one file. */
interface Piece {
  readonly source: ByteSource;
  readonly from: number;
  readonly to: number;
}

const MAGIC_BYTES = 4;
const LF = 10;

/**
 * A thread's lines: the file's header, what it inherits through `history_base`, and the rest of the file. The bases'
 * headers are left out, so an inherited line has the index that it has in its own file. Only that of a file whose base
 * is missing stays, to name it.
 */
export async function open({ path }: SessionFile): Promise<ByteSource> {
  const own = await openFile(path), ownHeader = readHeader(own), seen = new Set([path]);
  const pieces: Piece[] = [{ source: own, from: ownHeader.end, to: own.size }];
  let { base } = ownHeader;
  while (base) {
    const found = findRollout(base.id, path);
    if (found === undefined || seen.has(found)) break;
    seen.add(found);
    const source = await openFile(found), to = endOf(source, base), header = readHeader(source);
    if (to === undefined) break;
    pieces.unshift({ source, from: header.end, to });
    base = header.base;
  }
  if (pieces.length === 1) return base ? { ...own, hasBase: true } : own;
  if (base) pieces[0] = { ...pieces[0], from: 0 };
  const lineEnd = { source: memorySource(Uint8Array.of(LF)), from: 0, to: 1 };
  return joined([{ source: own, from: 0, to: ownHeader.end }, lineEnd, ...pieces]);
}

/** The id of the rollout that the one at `path` inherits from. */
export async function baseOf(path: string): Promise<string | undefined> {
  return readHeader(await openFile(path)).base?.id;
}

async function openFile(path: string): Promise<ByteSource> {
  const source = fileSource(path);
  if (!path.endsWith(".jsonl") && isCompressed(bytesAt(source, 0, MAGIC_BYTES))) {
    return await decompress(source, path);
  }
  return source;
}

function readHeader(source: ByteSource): { end: number; base?: Header["base"] } {
  let header: { end: number; base?: Header["base"] } = { end: 0 };
  scanLines(source, (bytes, offset) => {
    // A listing opens every rollout, and a header holds 20 kB of instructions.
    const { base } = headerOf(asObject(decodeLine(bytes).includes("history_base") && parseRecord(bytes)?.payload));
    header = { end: offset + bytes.length, base };
    return true;
  }, { chunkBytes: 1 << 15 });
  return header;
}

/** Where the inherited part of a base ends. If the file was saved again, its bytes have moved and its ordinals have not. */
function endOf(source: ByteSource, { bytes, ordinal }: NonNullable<Header["base"]>): number | undefined {
  if (Number.isInteger(bytes) && bytes > 0 && bytes <= source.size && bytesAt(source, bytes - 1, 1)[0] === LF) {
    return bytes;
  }
  let end: number | undefined, reached = 0;
  scanLines(source, (line, offset) => {
    reached = asNumber(parseRecord(line)?.ordinal) ?? reached;
    if (reached >= ordinal) end = offset;
    return end !== undefined;
  });
  const whole = reached === ordinal - 1 && bytesAt(source, source.size - 1, 1)[0] === LF;
  return end ?? (whole ? source.size : undefined);
}

function joined(pieces: readonly Piece[]): ByteSource {
  const lengthOf = ({ from, to }: Piece): number => Math.max(0, to - from);
  const read = (into: Uint8Array, offset: number): void => {
    let start = 0;
    for (const piece of pieces) {
      const from = Math.max(offset, start), to = Math.min(offset + into.length, start + lengthOf(piece));
      if (from < to) piece.source.read(into.subarray(from - offset, to - offset), piece.from + from - start);
      start += lengthOf(piece);
    }
  };
  return { size: pieces.reduce((sum, piece) => sum + lengthOf(piece), 0), hasBase: true, read };
}
