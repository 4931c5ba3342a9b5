import { PareError } from "../errors.ts";
import { SecretFinder } from "../secrets/secret_finder.ts";
import { keepChecks } from "../storage/former_checks.ts";
import type { Watch } from "../storage/watch.ts";
import { lockState } from "../storage/state_folder.ts";
import { withContent } from "./content.ts";
import { examine } from "./examine.ts";
import { refusalByForm, STRUCTURAL } from "./refusals.ts";
import { type FileRecord, searchFiles } from "./search_files.ts";
import { type TracedFile, TracedFiles, type TraceOptions } from "./traced_files.ts";

/** Where to mask a secret, and whether to write. */
export interface RedactOptions extends TraceOptions, Watch {
  /** Search, and write nothing. */
  readonly dryRun?: boolean;
}

/** What `redact` did, or would do. It holds no part of a secret. */
export type RedactRecord = {
  readonly files: readonly FileRecord[];
  readonly files_searched: number;
  /** No file has a `problem`. */
  readonly clean: boolean;
  readonly dry_run: boolean;
};

/** An agent may write a secret again while its file is being masked. */
const MOST_ROUNDS = 4;

/**
 * Masks secrets wherever the agents and pare keep conversations, in place and with no copy kept. Sessions still resume,
 * and references still recall. Throws before it changes anything if masking one of the strings would ruin sessions.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const path = Deno.makeTempFileSync();
 * Deno.writeTextFileSync(path, "PASSWORD=Tr0ub4dor&3x");
 * await redact(["Tr0ub4dor&3x"], { also: [path] });
 * assert.equal(Deno.readTextFileSync(path), "PASSWORD=[REDACTED]**");
 * ```
 */
export async function redact(secrets: readonly string[], options: RedactOptions = {}): Promise<RedactRecord> {
  const { dryRun = false } = options;
  if (!secrets.length) throw new PareError("usage", "no secret was given");
  refuseAny(secrets, secrets.map(refusalByForm).entries());
  // A sweep would move archived files between the search and the masking.
  using _lock = dryRun ? undefined : await lockState();
  const finder = new SecretFinder(secrets), traced = new TracedFiles(options);
  const { records, refusals } = await searchFiles(traced, secrets, options);
  refuseAny(secrets, refusals);
  const files: FileRecord[] = [];
  for (const [file, record] of records) {
    options.signal?.throwIfAborted();
    const failure = record.masked && !dryRun ? await maskFile(file, finder) : undefined;
    files.push(failure ? { ...record, masked: false, problem: failure } : record);
  }
  return { files, files_searched: traced.all.length, clean: files.every(({ problem }) => !problem), dry_run: dryRun };
}

function refuseAny(secrets: readonly string[], refusals: Iterable<[number, string | undefined]>): void {
  for (const [secret, reason] of refusals) {
    if (reason === undefined) continue;
    const name = secrets.length > 1 ? `secret ${secret + 1}` : "that string";
    throw new PareError("refused-secret", `will not mask ${name}: ${reason}`, "Nothing was changed.");
  }
}

/** Masks until a fresh look finds nothing. Returns why the file is not clean, if it is not. */
async function maskFile(file: TracedFile, finder: SecretFinder): Promise<string | undefined> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    let isClean = true;
    const failure = await withContent(file.path, async (content) => {
      const { patches, masked } = await examine(content, file, finder);
      if (masked?.structural.size) throw new PareError("refused-secret", STRUCTURAL);
      isClean = patches.every(({ before, after }) => before.every((byte, at) => byte === after[at]));
      if (isClean) return;
      keepChecks(masked?.changedBlocks ?? []);
      await content.write(patches);
    });
    if (failure || isClean) return failure;
  }
  return "a program keeps writing the secret to it";
}
