import { decodeLine } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { SecretFinder } from "../secrets/secret_finder.ts";
import { KEY_PREFIX, SECRET_NAME, secretsIn, withoutEscapes } from "../secrets/secrets_in.ts";
import type { Watch } from "../storage/watch.ts";
import { withContent } from "./content.ts";
import { refusalByForm } from "./refusals.ts";
import { type FileRecord, searchFiles } from "./search_files.ts";
import { tracedFiles, type TraceOptions } from "./traced_files.ts";

/** Something that looks like a secret, and that `redact` would accept. */
export interface Suspect {
  readonly secret: string;
  /** What it seems to be, in words that hold none of it but a prefix that all such keys have. */
  readonly description: string;
  /** Their `found` is about this secret alone. */
  readonly files: readonly FileRecord[];
}

const PREFIX = new RegExp(`^${KEY_PREFIX}`);
const NAME = new RegExp(
  String.raw`(?<![\\\w])(?:\\+[nt])?((?:[A-Za-z]{1,12}_){0,3}[A-Za-z]{0,12}?${SECRET_NAME})\W{1,8}$`,
  "i",
);

/**
 * What the secret rules find in the files that `redact` can mask. An agent's own credentials are not among those.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const path = Deno.makeTempFileSync();
 * Deno.writeTextFileSync(path, "PASSWORD=Tr0ub4dor&3x");
 * const suspects = await scanSecrets({ also: [path] });
 * assert(suspects.some(({ secret }) => secret === "Tr0ub4dor&3x"));
 * ```
 */
export async function scanSecrets(options: TraceOptions & Watch = {}): Promise<Suspect[]> {
  const traced = tracedFiles(options), descriptions = new Map<string, string>();
  for (const [done, { path, maskable }] of traced.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.(done, traced.length);
    if (!maskable) continue;
    await withContent(path, ({ kind, source }) => {
      if (kind === "text") scanLines(source, (line) => describeSecrets(decodeLine(line), descriptions));
    });
  }
  const secrets = withoutPieces([...descriptions.keys()].filter((secret) => !refusalByForm(secret)));
  if (!secrets.length) return [];
  const { records, refusals } = await searchFiles(traced, secrets, new SecretFinder(secrets), options);
  const suspects = secrets.map((secret) => ({
    secret,
    description: descriptions.get(secret)!,
    files: [] as FileRecord[],
  }));
  for (const record of records.values()) {
    for (const found of record.found) suspects[found.secret].files.push({ ...record, found: [found] });
  }
  return suspects.filter(({ files }, secret) => files.length && !refusals.has(secret));
}

function describeSecrets(line: string, descriptions: Map<string, string>): void {
  for (const [start, end] of secretsIn(line)) {
    const secret = withoutEscapes(line.slice(start, end));
    if (descriptions.has(secret)) continue;
    const prefix = PREFIX.exec(secret)?.[0], name = NAME.exec(line.slice(Math.max(0, start - 64), start))?.[1];
    const what = prefix ? `a key that starts with ${prefix}` : name ? `the value of ${name}` : "a key or password";
    descriptions.set(secret, secret.includes("PRIVATE KEY") ? "a private key" : `${what}, ${secret.length} characters`);
  }
}

/** A key that a title cut off is masked with the whole key. */
function withoutPieces(secrets: readonly string[]): string[] {
  const sorted = secrets.toSorted();
  const pieces = new Set(sorted.filter((secret, at) => secret.length >= 16 && sorted[at + 1]?.startsWith(secret)));
  return secrets.filter((secret) => !pieces.has(secret));
}
