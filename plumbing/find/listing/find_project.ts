import {
  absolute,
  ancestorsOf,
  basename,
  comparable,
  dirname,
  exists,
  folderEntries,
  isInside,
  join,
  normalize,
  realPath,
} from "../../storage/paths.ts";
import { knownHome } from "../../storage/user_folders.ts";

/** A git repository with its worktrees, or else a plain folder. */
export interface Project {
  /** The same from every worktree: the repository's shared git folder, or the plain folder. */
  readonly id: string;
  /** The top folder of the worktree from which the project was found. */
  readonly root: string;
  /** `root` first, then the top folders of the other worktrees. */
  readonly folders: readonly string[];
}

/** The project that `cwd` is in. It reads the files that gitrepository-layout(5) describes, and starts no process. */
export function findProject(cwd: string = Deno.cwd()): Project {
  const start = realPath(cwd), root = repositoryRoot(start);
  if (root === undefined) return { id: start, root: start, folders: [start] };
  const own = pathIn(join(root, ".git"), "gitdir: ") ?? join(root, ".git");
  const shared = pathIn(join(own, "commondir")) ?? own, worktrees = join(shared, "worktrees");
  const links = folderEntries(worktrees).flatMap(({ name }) => pathIn(join(worktrees, name, "gitdir")) ?? []);
  const tops = [shared, ...links].filter((path) => basename(path) === ".git").map((path) => dirname(path));
  return { id: shared, root, folders: [...new Set([root, ...tops])] };
}

/** `folder` from the nearest of the project's top folders: "" for one of those, and undefined if it is outside. */
export function subfolderIn({ folders }: Project, folder: string): string | undefined {
  const path = `${normalize(folder).replace(/\/$/, "")}/`;
  const depths = folders.filter((top) => isInside(path, top)).map((top) => top.replace(/\/$/, "").split("/").length);
  return depths.length ? path.split("/").slice(Math.max(...depths), -1).join("/") : undefined;
}

/** A home folder that is a repository holds dotfiles, and does not make one project of everything in it. */
function repositoryRoot(start: string): string | undefined {
  const home = knownHome(), stop = home && comparable(realPath(home));
  for (const folder of ancestorsOf(start)) {
    if (folder !== start && comparable(folder) === stop) break;
    if (exists(join(folder, ".git"))) return folder;
  }
}

/** The path that one of git's one-line files holds, which may be relative to it. */
function pathIn(file: string, prefix = ""): string | undefined {
  try {
    if (!Deno.statSync(file).isFile) return undefined;
    return realPath(absolute(dirname(file), Deno.readTextFileSync(file).slice(prefix.length).trimEnd()));
  } catch {
    return undefined;
  }
}
