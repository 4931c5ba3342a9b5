import type { Target } from "../archive/replace_file.ts";
import { SourceKeeper } from "../archive/source_keeper.ts";
import { statFile } from "../jsonl/byte_source.ts";
import type { Agent } from "../model/agent.ts";
import { Changes } from "../model/changes.ts";
import type { Fork, Plan } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import { databaseAt, type FolderSettings, type Manifest, type SideFile } from "../model/store.ts";
import { AtomicFile, existsError } from "../storage/atomic_file.ts";
import { NewFiles } from "../storage/new_files.ts";
import { absolute, dirname, exists, join, modeOf } from "../storage/paths.ts";
import { makeStateFolder } from "../storage/state_folder.ts";
import { heed, type Watch } from "../storage/watch.ts";

const NEWLINE = new Uint8Array([10]);

/** Where a new session goes, and what goes with it. */
export interface Destination {
  readonly agent: Agent;
  readonly id: string;
  readonly path: string;
  /** The user chose the path, so it is a plain file, and its folder is not made. */
  readonly isChosen?: boolean;
  /** What is at the path, if that is to be replaced after a snapshot. */
  readonly replaces?: Target;
  readonly sideFiles?: readonly SideFile[];
  readonly manifest?: Manifest;
  readonly warnings?: readonly string[];
}

/** Where the fork of `session` belongs: at `output`, in its source's place, or where the agent will look for it. */
export function destinationOf(session: Session, plan: Plan, fork: Fork, output?: string): Destination {
  const { agent } = session, { id } = fork;
  if (output !== undefined) return { agent, id, path: absolute(output), isChosen: true };
  if (fork.inPlace) return inPlace(session, plan, fork);
  const path = agent.store.forkPath(session, fork);
  const replaces = agent.store.sideCar && exists(path) ? targetAt(session, path) : undefined;
  const sideFiles = agent.store.sideFiles?.(session, plan, fork);
  return { agent, id, path, replaces, sideFiles, manifest: agent.store.manifest?.(path, fork, session.about) };
}

function inPlace(session: Session, plan: Plan, fork: Fork): Destination {
  const { agent, id, path } = session;
  const needed = (plan: Plan): string[] => agent.store.sideFiles?.(session, plan, fork).map(({ from }) => from) ?? [];
  const kept = new Set(needed(plan));
  const obsolete = needed({ ...plan, changes: new Changes(session.messages) }).filter((file) => !kept.has(file));
  const warnings = obsolete.map((file) => `${file} belongs to a removed call, and moves into the snapshot`);
  const manifest = agent.store.manifest?.(path, fork, session.about), { title, autoTitle } = agent.store.identify(path);
  if (manifest && (title ?? autoTitle) && !fork.title) {
    warnings.push(`the name in ${manifest.path} may repeat what was removed: rename the session in ${agent.label}`);
  }
  return { agent, id, path, replaces: { ...targetAt(session, path), obsolete, keepsTime: true }, warnings };
}

function targetAt(session: Session, path: string): Target {
  const { agent, source } = session, isSource = path === session.path;
  const seen = (isSource ? source.info : undefined) ?? statFile(path);
  return { path, seen, session: { agent, id: isSource ? session.id : agent.store.identify(path).id } };
}

/** Whether the path is a database, which the client imports the session into. */
function isImport(destination: Destination): boolean {
  return !destination.isChosen && databaseAt(destination) !== undefined;
}

/** Throws if the destination cannot be taken. A dry run asks this too. */
export async function checkDestination(destination: Destination): Promise<void> {
  const { path, replaces } = destination;
  if (replaces) (await import("../archive/replace_file.ts")).checkReplaceable(replaces);
  else if (isImport(destination)) (await import("./import_session.ts")).checkUnused(destination);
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

/**
 * Has `write` give and check the lines, keeps what they refer to, and only then lets the agent see them. A hand-off has no
 * `plan`.
 */
export async function writeDestination(
  { source, plan }: { readonly source: Session; readonly plan?: Plan },
  destination: Destination,
  write: (addLine: (line: string | Uint8Array) => void) => Promise<void> | void,
  options: Watch & { readonly settings?: FolderSettings },
): Promise<Written> {
  const { agent, replaces } = destination, { document } = agent.store;
  using keeper = new SourceKeeper(source, plan, destination, options.settings);
  // The lines stand one below the other, or inside the agent's JSON document.
  const fill = async (file: AtomicFile): Promise<void> => {
    let count = 0;
    await write((line) => {
      keeper.seeLine(line);
      if (document) file.writeText(document.before(count++));
      if (typeof line === "string") file.writeText(line);
      else file.write(line);
      if (!document) file.write(NEWLINE);
    });
    if (document) file.writeText(document.end(count));
    file.sync();
    await heed(options.signal);
  };
  let snapshot: string | null = null;
  if (replaces) {
    const { replaceFile } = await import("../archive/replace_file.ts");
    snapshot = await replaceFile(replaces, { event: "edit" }, fill, () => keeper.replacing(replaces), options);
  } else if (isImport(destination)) {
    const { checkUnused, importSession } = await import("./import_session.ts");
    checkUnused(destination);
    using file = new AtomicFile(join(makeStateFolder(), destination.id), 0o600);
    await fill(file);
    await keeper.keep();
    await importSession(destination, file.temporaryPath);
  } else {
    using made = new NewFiles();
    if (!destination.isChosen) made.folder(dirname(destination.path));
    // The agent appends to the fork, even if the source is read-only.
    using file = new AtomicFile(destination.path, modeOf(statFile(source.path)) | 0o200);
    await fill(file);
    await keeper.keep(file.size);
    for (const { from, to } of destination.sideFiles ?? []) made.copy(from, to);
    if (destination.manifest) made.write(destination.manifest.path, destination.manifest.text);
    file.publish();
    made.keep();
  }
  await keeper.finish({ tookSnapshot: snapshot !== null });
  return { snapshot, archived: keeper.archived, warnings: keeper.warnings };
}
