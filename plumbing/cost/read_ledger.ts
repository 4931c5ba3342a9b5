import { textSearch } from "../find/listing/byte_search.ts";
import { LineReader } from "../find/listing/line_reader.ts";
import { openStamped, type StampedFile } from "../find/listing/stamp_files.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { type Bill, type Meter, type Request, sentTokens } from "../model/meter.ts";
import { NOTE_TAG } from "../model/note.ts";

export interface Compaction {
  /** The number of requests before it. */
  readonly after: number;
  /** It left pare's record. */
  readonly byPare: boolean;
}

/** What a session records of its cost. */
export interface Ledger {
  /** In order, each once. */
  readonly requests: readonly Request[];
  readonly compactions: readonly Compaction[];
  readonly bills: readonly Bill[];
  /** For a subagent's session, the id of the one that it worked for. */
  readonly parent?: string;
  /** It also depends on another file, so no cache may keep it. */
  readonly hasBase?: boolean;
}

export function parentIn(lines: LineReader, meter: Meter): string | undefined {
  return meter.parentOf?.(lines.abridged(0, lines.next(0)) ?? {});
}

export async function ledgerOf(stamped: StampedFile): Promise<Ledger> {
  return readLedger(await openStamped(stamped), stamped.file.agent.format.meter!);
}

/** A session's ledger, from the first line that starts after `from`. It parses only the lines that the meter needs. */
export function readLedger(source: ByteSource, meter: Meter, from = 0): Ledger {
  using lines = new LineReader(source);
  const read = meter.reader(), requests = new Map<string, Request>();
  const compacted: { after: number; from: number; to?: number }[] = [];
  let bills: readonly Bill[] = [];
  for (const { start, end } of lines.linesWith(textSearch(meter.marks), from && lines.next(from))) {
    const reading = read(lines.record(start, end) ?? {});
    if (!reading) continue;
    const { request } = reading, latest = compacted.at(-1);
    if (request) {
      const earlier = requests.get(request.id);
      if (latest && !earlier && request.kind === "conversation") latest.to ??= start;
      requests.set(request.id, earlier ? merged(earlier, request) : request);
    }
    if (reading.compacted) {
      if (latest) latest.to ??= start;
      compacted.push({ after: requests.size, from: start });
    }
    bills = reading.bills ?? bills;
  }
  const note = textSearch([`<${NOTE_TAG}>`]);
  const compactions = compacted.map(({ after, from, to }) => ({ after, byPare: lines.find(note, from, to) >= 0 }));
  const parent = requests.values().every(({ kind }) => kind === "subagent") ? parentIn(lines, meter) : undefined;
  return { requests: [...requests.values()], compactions, bills, parent, hasBase: source.hasBase };
}

/** A response's counters grow from line to line, and a copy may have lost some. */
function merged(first: Request, later: Request): Request {
  const grew = later.output + sentTokens(later) > first.output + sentTokens(first);
  return grew ? { ...later, kind: first.kind, time: first.time, prompted: first.prompted || later.prompted } : first;
}
