import { pathsChangedBy } from "../../agents/shared/file_changes.ts";
import type { ByteSource } from "../../jsonl/byte_source.ts";
import type { Agent } from "../../model/agent.ts";
import type { Part } from "../../model/block.ts";
import type { Format } from "../../model/format.ts";
import type { About } from "../../model/session.ts";
import { absolute, basename, comparable, exists, isAbsolute, join, normalize, realPath } from "../../storage/paths.ts";
import { byteSearch, plainNeedle, type Search } from "../listing/byte_search.ts";
import { findProject, subfolderIn } from "../listing/find_project.ts";
import { LineReader } from "../listing/line_reader.ts";
import { type Oversight, shareWork } from "../listing/share_work.ts";
import { skim } from "../listing/skim.ts";
import { openStamped, type StampedFile } from "../listing/stamp_files.ts";
import { foldCase } from "./query.ts";
import { wordNeedle } from "./word_needle.ts";

interface Wanted {
  readonly branch?: string;
  readonly file?: WantedFile;
}

interface WantedFile {
  readonly name: string;
  /** As `comparable` gives them. */
  readonly paths: readonly string[];
  /** Any path with this ending will do too. */
  readonly ending?: string;
}

/** Those of `files` whose sessions were on `branch` at some point, and changed `file`. */
export async function filterByWork(
  files: readonly StampedFile[],
  options: Oversight & { readonly branch?: string; readonly file?: string },
): Promise<StampedFile[]> {
  const argument = { branch: options.branch, file: options.file === undefined ? undefined : wantedFile(options.file) };
  const worker = new URL("./filter_worker.ts", import.meta.url);
  const passes = await shareWork(files, { task: passesFilters, argument, worker }, options);
  return files.filter((stamped) => passes.get(stamped));
}

/** A file is the same in every worktree of its project, and by way of any link. */
function wantedFile(given: string): WantedFile {
  const real = realPath(given), project = findProject(real), below = subfolderIn(project, real)!;
  const paths = [absolute(given), ...project.folders.map((top) => join(top, below))];
  const isPlaced = isAbsolute(given) || /^\.\.?[\\/]/.test(given) || exists(given);
  return {
    name: basename(absolute(given)),
    paths: paths.map((path) => comparable(path)),
    ending: isPlaced ? undefined : comparable(`/${normalize(given)}`),
  };
}

const nameSearches = new Map<string, Search>();

function searchFor(name: string): Search {
  return nameSearches.getOrInsertComputed(name, () => byteSearch([wordNeedle(foldCase(name))]));
}

export async function passesFilters(stamped: StampedFile, { branch, file }: Wanted): Promise<boolean> {
  if (branch === "" || file?.name === "") return false;
  const { agent } = stamped.file, source = await openStamped(stamped);
  return (!branch || wasOn(branch, agent, source)) && (!file || hasChanged(file, agent, source));
}

function wasOn(branch: string, { format }: Agent, source: ByteSource): boolean {
  using lines = new LineReader(source);
  return lines.linesWith(searchFor(branch)).some(({ start, end }) => {
    const about: About = {};
    format.learn(lines.abridged(start, end) ?? {}, about);
    return about.branch === branch;
  });
}

function hasChanged(file: WantedFile, agent: Agent, source: ByteSource): boolean {
  using lines = new LineReader(source);
  const { format } = agent;
  let about: About | undefined;
  const isWanted = (target: string): boolean => {
    if (comparable(basename(target)) !== comparable(file.name)) return false;
    const { cwd = "/", lastCwd = "/" } = isAbsolute(target) ? {} : about ??= skim(agent, source).about;
    const paths = [cwd, lastCwd].map((folder) => comparable(absolute(folder, target)));
    return paths.some((path) => file.paths.includes(path) || (file.ending !== undefined && path.endsWith(file.ending)));
  };
  return lines.linesWith(searchFor(file.name)).some(({ start, end }) =>
    format.parts(lines.abridged(start, end) ?? {}).some((part) =>
      pathsChangedBy(part).some(isWanted) && !hasFailed(part, end, lines, format)
    )
  );
}

/** Whether the result of a call, on a line from `from` on, says that it failed or was refused. */
function hasFailed({ callId }: Part, from: number, lines: LineReader, format: Format): boolean {
  if (callId === undefined) return false;
  for (const { start, end } of lines.linesWith(byteSearch([plainNeedle(callId)]), from)) {
    const result = format.parts(lines.abridged(start, end) ?? {}).find((part) =>
      part.kind === "result" && part.callId === callId
    );
    if (result) return result.failed === true;
  }
  return false;
}
