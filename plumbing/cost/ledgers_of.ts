// Reading thousands of ledgers means parsing every response. The cache has those that the latest run read: counters,
// times, and the names of models and responses. It only saves time, so any failure leaves it empty.

import { type Oversight, shareWork } from "../find/listing/share_work.ts";
import type { StampedFile } from "../find/listing/stamp_files.ts";
import { digestOf } from "../model/text.ts";
import { join } from "../storage/paths.ts";
import { makeStateFolder, writeWhole } from "../storage/state_folder.ts";
import { stateFolder } from "../storage/user_folders.ts";
import { type Ledger, ledgerOf } from "./read_ledger.ts";

/** The number is to be raised whenever the ledger of any file would come out differently. */
const CACHE = "cost-cache-2";

/** The ledger of each file that can be read. They keep the files' order, which decides between copies of a session. */
export async function ledgersOf(
  files: readonly StampedFile[],
  oversight: Oversight,
): Promise<{ stamped: StampedFile; ledger: Ledger }[]> {
  const cache = loadCache(), keyed = files.map((stamped) => ({ stamped, key: keyOf(stamped) }));
  const changed = keyed.filter(({ key }) => !cache.has(key)).map(({ stamped }) => stamped);
  const worker = new URL("./ledger_worker.ts", import.meta.url);
  const read = await shareWork(changed, { task: ledgerOf, argument: undefined, worker }, oversight);
  const all = keyed.flatMap(({ stamped, key }) => {
    const ledger = cache.get(key) ?? read.get(stamped);
    return ledger ? { stamped, key, ledger } : [];
  });
  const lasting = all.filter(({ ledger }) => !ledger.hasBase);
  if (lasting.some(({ key }) => !cache.has(key))) saveCache(lasting.map(({ key, ledger }) => [key, ledger]));
  return all;
}

function keyOf({ file, size, modified, changed }: StampedFile): string {
  return `${digestOf(file.path)} ${file.id} ${size} ${modified} ${changed}`;
}

function loadCache(): Map<string, Ledger> {
  try {
    return new Map(JSON.parse(Deno.readTextFileSync(join(stateFolder(), CACHE))));
  } catch {
    return new Map();
  }
}

function saveCache(ledgers: readonly [key: string, ledger: Ledger][]): void {
  try {
    writeWhole(join(makeStateFolder(), CACHE), ledgers);
  } catch { /* see above */ }
}
