import { addLineReferences, type References } from "../archive/references_in.ts";
import type { Target } from "../archive/replace_file.ts";
import { SourceKeeper } from "../archive/source_keeper.ts";
import { statFile } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Agent } from "../model/agent.ts";
import { Changes } from "../model/changes.ts";
import type { Fork, Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { databaseAt, type FolderSettings, type Manifest, type SideFile, type StoredSession } from "../model/store.ts";
import { AtomicFile, existsError } from "../storage/atomic_file.ts";
import { NewFiles } from "../storage/new_files.ts";
import { absolute, dirname, exists, modeOf } from "../storage/paths.ts";
import { heed, type Watch } from "../storage/watch.ts";

const NEWLINE = new Uint8Array([10]);

/** Where a fork goes, and what goes with it. */
export interface Destination {
  readonly path: string;
  /** The path was chosen by the agent, so its folder may be made. */
  readonly own: boolean;
  /** What is at the path, if that is to be replaced after a snapshot. */
  readonly replaces?: Target;
  /** Set when the path is a database, which the client imports the fork into. */
  readonly imports?: StoredSession;
  readonly sideFiles: readonly SideFile[];
  readonly manifest?: Manifest;
  readonly warnings: readonly string[];
}

/** What is being written. A hand-off has no plan, and is another agent's. */
interface Writing {
  readonly session: Session;
  readonly plan?: Plan;
  readonly fork: Fork;
  readonly agent?: Agent;
}

/** Where the fork of `session` belongs: at `output`, in its source's place, or where the agent will look for it. */
export function destinationOf(session: Session, plan: Plan, fork: Fork, { output }: { output?: string }): Destination {
  if (output !== undefined) return { path: absolute(output), own: false, sideFiles: [], warnings: [] };
  if (fork.inPlace) return inPlace(session, plan, fork);
  const { agent } = session, path = agent.store.forkPath(session, fork);
  if (databaseAt({ agent, path })) {
    return { path, own: true, imports: { path, id: fork.id }, sideFiles: [], warnings: [] };
  }
  const replaces = agent.store.sideCar && exists(path) ? targetAt(session, path) : undefined;
  const sideFiles = agent.store.sideFiles?.(session, plan, fork) ?? [];
  const manifest = agent.store.manifest?.(path, fork, session.about);
  return { path, own: true, replaces, sideFiles, manifest, warnings: [] };
}

function inPlace(session: Session, plan: Plan, fork: Fork): Destination {
  const { agent, path } = session;
  const needed = (plan: Plan): string[] => agent.store.sideFiles?.(session, plan, fork).map(({ from }) => from) ?? [];
  const kept = new Set(needed(plan));
  const obsolete = needed({ ...plan, changes: new Changes(session.messages) }).filter((file) => !kept.has(file));
  const warnings = obsolete.map((file) => `${file} belongs to a removed call, and moves into the snapshot`);
  const manifest = agent.store.manifest?.(path, fork, session.about), { title, autoTitle } = agent.store.identify(path);
  if (manifest && (title ?? autoTitle) && !fork.title) {
    warnings.push(`the name in ${manifest.path} may repeat what was removed: rename the session in ${agent.label}`);
  }
  return { path, own: true, replaces: { ...targetAt(session, path), obsolete }, sideFiles: [], warnings };
}

function targetAt(session: Session, path: string): Target {
  const { agent, source } = session, isSource = path === session.path;
  const seen = (isSource ? source.info : undefined) ?? statFile(path);
  return { path, seen, session: { agent, id: isSource ? session.id : agent.store.identify(path).id } };
}

/** Throws if the destination cannot be taken. A dry run asks this too. */
export async function checkDestination({ agent }: Session, { path, replaces, imports }: Destination): Promise<void> {
  if (imports) (await import("./import_session.ts")).checkUnused(agent, imports);
  else if (replaces) (await import("../archive/replace_file.ts")).checkReplaceable(replaces);
  else if (exists(path)) throw existsError(path);
}

/** What writing a fork did besides. */
export interface Written {
  /** The id of the snapshot of what was replaced. */
  readonly snapshot: string | null;
  /** Whether the archive keeps anything for the fork. */
  readonly archived: boolean;
  readonly warnings: readonly string[];
}

/** Has `write` give and check the lines, keeps what that refers to, and only then lets the agent see it. */
export async function writeDestination(
  { session, plan, fork, agent = session.agent }: Writing,
  destination: Destination,
  write: (addLine: (line: string | Uint8Array) => void) => Promise<void> | void,
  options: Watch & { readonly settings?: FolderSettings } = {},
): Promise<Written> {
  const { path, replaces, imports } = destination, holder = { agent, path, id: fork.id };
  using keeper = new SourceKeeper(session, plan, options.settings);
  const references: References = new Map(), { document } = agent.store;
  // The lines stand one below the other, or inside the agent's JSON document.
  const fill = async (file: AtomicFile): Promise<void> => {
    let count = 0;
    await write((line) => {
      addLineReferences(references, typeof line === "string" ? line : decodeLine(line));
      if (document) file.writeText(document.before(count++));
      if (typeof line === "string") file.writeText(line);
      else file.write(line);
      if (!document) file.write(NEWLINE);
    });
    if (document) file.writeText(document.end(count));
    file.sync();
    await heed(options.signal);
  };
  const fillAndKeep = async (file: AtomicFile): Promise<void> => {
    await fill(file);
    await keeper.keep(references, { ...holder, size: imports ? undefined : file.size });
  };
  let snapshot: string | null = null;
  if (replaces) {
    const { replaceFile } = await import("../archive/replace_file.ts"), old = { ...holder, id: replaces.session?.id };
    const records: Target["records"] = () => keeper.replacing(references, old, holder);
    const target = { ...replaces, records, keepsTime: fork.inPlace };
    snapshot = (await replaceFile(target, { event: "edit" }, fill, options)).id;
  } else if (imports) await (await import("./import_session.ts")).importSession(agent, imports, fillAndKeep);
  else await writeNew(session, destination, fillAndKeep);
  await keeper.finish({ tookSnapshot: snapshot !== null });
  return { snapshot, archived: keeper.archived, warnings: keeper.warnings };
}

async function writeNew(
  session: Session,
  { path, own, sideFiles, manifest }: Destination,
  fill: (file: AtomicFile) => Promise<void>,
): Promise<void> {
  using made = new NewFiles();
  if (own) made.folder(dirname(path));
  // The agent appends to the fork, even if the source is read-only.
  using file = new AtomicFile(path, modeOf(statFile(session.path)) | 0o200);
  await fill(file);
  for (const { from, to } of sideFiles) made.copy(from, to);
  if (manifest) made.write(manifest.path, manifest.text);
  file.publish();
  made.keep();
}
