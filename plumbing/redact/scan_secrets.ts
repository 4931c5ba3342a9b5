import { AGENTS } from "../agents/mod.ts";
import type { ByteSource } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import { scanLines } from "../jsonl/scan_lines.ts";
import { databaseAt } from "../model/store.ts";
import { openSession } from "../read/read_session.ts";
import { findingsIn, KEY_PREFIX, SECRET_NAME, withoutEscapes } from "../secrets/secrets_in.ts";
import { masked, merged, type Span } from "../secrets/spans.ts";
import type { Watch } from "../storage/watch.ts";
import { withContent } from "./content.ts";
import { refusalByForm } from "./refusals.ts";
import { type FileRecord, searchFiles } from "./search_files.ts";
import { TracedFiles, type TraceOptions } from "./traced_files.ts";

/** Something that looks like a secret, and that `redact` would accept. */
export type Suspect = {
  readonly secret: string;
  /** What it seems to be, in words that hold none of it but a prefix that all such keys have. */
  readonly description: string;
  /** Its form or its label says that it is a secret. Otherwise it is a guess, which a person should judge. */
  readonly sure: boolean;
  /** The text around one place of it, with `***` for it and for all else that looks like a secret. */
  readonly context: string;
  /** Their `found` is about this secret alone. */
  readonly files: readonly FileRecord[];
};

/** Where to look for secrets. */
export interface ScanOptions extends TraceOptions, Watch {
  /** Is told of each file or folder that could not be scanned. */
  readonly onUnread?: (path: string, problem: string) => void;
}

type Sighting = Pick<Suspect, "description" | "sure" | "context">;

const PREFIX = new RegExp(`^${KEY_PREFIX}`);
const NAME = new RegExp(
  String.raw`(?<![\\\w])(?:\\+[nt])?((?:[A-Za-z]{1,12}_){0,3}[A-Za-z]{0,12}?${SECRET_NAME})\W{1,8}$`,
  "i",
);
const MASK = "***";
/** The characters of context on either side. */
const [BEFORE, AFTER] = [50, 25];

/**
 * What the secret rules find in the files that `redact` can mask, and in the sessions of a database. An agent's own credentials are not among those.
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
export async function scanSecrets(options: ScanOptions = {}): Promise<Suspect[]> {
  const traced = new TracedFiles(options), sightings = new Map<string, Sighting>();
  const scan = (source: ByteSource): void => scanLines(source, (line) => noteSecrets(decodeLine(line), sightings));
  for (const [done, { path, keptAs, failure }] of traced.all.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.(done, traced.all.length);
    if (keptAs) continue;
    const problem = failure ?? await withContent(path, ({ kind, source }) => {
      if (kind !== "text") return;
      scan(source);
      traced.addNamedIn(source);
    });
    if (problem) options.onUnread?.(path, problem);
  }
  await scanDatabases(options, scan);
  const secrets = withoutPieces(sightings).filter((secret) => !refusalByForm(secret));
  if (!secrets.length) return [];
  const { records, refusals } = await searchFiles(traced, secrets, options);
  const suspects = secrets.map((secret) => {
    const sighting = sightings.get(secret)!;
    // The rules may know a secret by its label in one place, and miss it in this one.
    const context = secrets.reduce((text, other) => text.replaceAll(other, MASK), sighting.context);
    return { secret, ...sighting, context, files: [] as FileRecord[] };
  });
  for (const record of records.values()) {
    for (const found of record.found) suspects[found.secret].files.push({ ...record, found: [found] });
  }
  return suspects.filter(({ files }, secret) => files.length && !refusals.has(secret));
}

/** Only the sessions, since the same database may hold the agent's credentials. */
async function scanDatabases(options: ScanOptions, scan: (source: ByteSource) => void): Promise<void> {
  const { settings = {}, onUnread } = options;
  for (const agent of AGENTS.filter(({ store }) => store.database)) {
    for (const found of await agent.store.locate(settings, true)) {
      const file = { ...found, agent };
      if (databaseAt(file)) await openSession(file).then(scan, (error: Error) => onUnread?.(file.path, error.message));
    }
  }
}

function noteSecrets(given: string, sightings: Map<string, Sighting>): void {
  // Text in UTF-16 has a NUL after each letter.
  const line = given.replace(/\0|\\+u0000/g, ""), findings = findingsIn(line);
  const spans = merged(findings.map(({ span }) => span));
  const sureSpans = merged(findings.filter(({ isSure }) => isSure).map(({ span }) => span));
  const note = ([start, end]: Span, sure: boolean): void => {
    const secret = withoutEscapes(line.slice(start, end)), known = sightings.get(secret);
    if (known && (known.sure || !sure)) return;
    const description = describe(secret, line.slice(Math.max(0, start - 64), start));
    sightings.set(secret, { description, sure, context: contextOf(line, [start, end], spans) });
  };
  for (const span of sureSpans) note(span, true);
  for (const span of spans) note(span, false);
}

function describe(secret: string, label: string): string {
  if (secret.includes("PRIVATE KEY")) return "a private key";
  const prefix = PREFIX.exec(secret)?.[0], name = NAME.exec(label)?.[1];
  const what = prefix ? `a key that starts with ${prefix}` : name ? `the value of ${name}` : "a key or password";
  return `${what}, ${secret.length} characters`;
}

function contextOf(line: string, [start, end]: Span, spans: readonly Span[]): string {
  const from = Math.max(0, start - BEFORE), to = end + AFTER;
  const within = spans.filter(([first, past]) => past > from && first < to);
  const shifted = within.map(([first, past]): Span => [Math.max(0, first - from), past - from]);
  // A word that the edge cuts may be the rest of a secret.
  const text = masked(line.slice(from, to), shifted, MASK).replace(from ? /^\w+/ : /^/, "");
  return text.replace(to < line.length ? /\w+$/ : /$/, "").replace(/\\+[nrt]/g, " ").replace(/\\+"/g, '"').trim();
}

/** A key that a title cut off is masked with the whole key, unless that is only a guess. */
function withoutPieces(sightings: ReadonlyMap<string, Sighting>): string[] {
  const sorted = [...sightings.keys()].sort();
  const isPiece = (secret: string, next = ""): boolean =>
    secret.length >= 16 && next.startsWith(secret) && (sightings.get(next)!.sure || !sightings.get(secret)!.sure);
  const pieces = new Set(sorted.filter((secret, at) => isPiece(secret, sorted[at + 1])));
  return [...sightings.keys()].filter((secret) => !pieces.has(secret));
}
