import { byteSearch, plainNeedle, type Search } from "../find/listing/byte_search.ts";
import { LineReader } from "../find/listing/line_reader.ts";
import { Window } from "../find/listing/window.ts";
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

/** Reads the ledger of a session's lines, from the first line that starts after `from`. */
export type LedgerReader = (source: ByteSource, from?: number) => Ledger;

/** One reader serves any number of an agent's sessions. It parses only the lines that the meter needs. */
export function ledgerReader(meter: Meter): LedgerReader {
  const window = new Window(), marks = byteSearch(meter.marks.map(plainNeedle));
  const note = byteSearch([plainNeedle(`<${NOTE_TAG}>`)]);
  return (source, from = 0) => {
    using lines = new LineReader(source, window);
    const ledger = readLedger(lines, from && lines.next(from), meter, marks, note);
    const isSubagent = ledger.requests.every(({ kind }) => kind === "subagent");
    return { ...ledger, parent: isSubagent ? parentIn(lines, meter) : undefined, hasBase: source.hasBase };
  };
}

export function parentIn(lines: LineReader, meter: Meter): string | undefined {
  return meter.parentOf?.(lines.abridged(0, lines.next(0)) ?? {});
}

function readLedger(lines: LineReader, from: number, meter: Meter, marks: Search, note: Search): Ledger {
  const read = meter.reader(), requests = new Map<string, Request>();
  const compacted: { after: number; from: number; to?: number }[] = [];
  let bills: readonly Bill[] = [];
  for (const { start, end } of lines.linesWith(marks, from)) {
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
  const compactions = compacted.map(({ after, from, to }) => ({ after, byPare: lines.find(note, from, to) >= 0 }));
  return { requests: [...requests.values()], compactions, bills };
}

/** A response's counters grow from line to line, and a copy may have lost some. */
function merged(first: Request, later: Request): Request {
  const grew = later.output + sentTokens(later) > first.output + sentTokens(first);
  return grew ? { ...later, kind: first.kind, time: first.time, prompted: first.prompted || later.prompted } : first;
}
