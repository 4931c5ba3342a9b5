// Reading thousands of ledgers means parsing every response. The cache has those that the latest run read: counters,
// times, and the names of models and responses. It only saves time, so any failure leaves it empty.

import type { StampedFile } from "../find/listing/stamp_files.ts";
import type { Request } from "../model/meter.ts";
import { digestOf } from "../model/text.ts";
import { join } from "../storage/paths.ts";
import { makeStateFolder, writeWhole } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
import type { Ledger } from "./read_ledger.ts";

/** The number is to be raised whenever the ledger of any file would come out differently. */
const NAME = "cost-cache-1";

/** A request without its field names, which would take more room than its values. */
type StoredRequest = [
  Request["kind"],
  string,
  number,
  string | null,
  boolean,
  number,
  number,
  number,
  number,
  number,
  number,
];
type Stored = Omit<Ledger, "requests"> & { readonly requests: readonly StoredRequest[] };

/** The ledgers of those of `files` that have not changed. */
export function cachedLedgers(files: readonly StampedFile[]): Map<StampedFile, Ledger> {
  try {
    const stored = new Map<string, Stored>(JSON.parse(Deno.readTextFileSync(join(stateFolder(), NAME))));
    return new Map(files.flatMap((stamped) => {
      const ledger = stored.get(keyOf(stamped));
      return ledger ? [[stamped, { ...ledger, requests: ledger.requests.map(requestOf) }]] : [];
    }));
  } catch {
    return new Map();
  }
}

export function cacheLedgers(ledgers: ReadonlyMap<StampedFile, Ledger>): void {
  const stored = [...ledgers].map((
    [file, one],
  ) => [keyOf(file), { ...one, requests: one.requests.map(storedRequest) }]);
  try {
    writeWhole(join(makeStateFolder(), NAME), stored);
  } catch { /* see above */ }
}

function keyOf({ file, size, modified, changed }: StampedFile): string {
  return `${digestOf(file.path)} ${file.id} ${size} ${modified} ${changed}`;
}

function storedRequest(request: Request): StoredRequest {
  const { kind, id, time, model = null, prompted = false, dollars = 0 } = request;
  const { input, cacheRead, cacheWrite, hourWrite, output } = request;
  return [kind, id, time, model, prompted, dollars, input, cacheRead, cacheWrite, hourWrite, output];
}

function requestOf(row: StoredRequest): Request {
  const [kind, id, time, model, prompted, dollars, input, cacheRead, cacheWrite, hourWrite, output] = row;
  return {
    kind,
    id,
    time,
    model: model ?? undefined,
    prompted,
    dollars,
    input,
    cacheRead,
    cacheWrite,
    hourWrite,
    output,
  };
}
