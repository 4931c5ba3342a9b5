import { onFile, PareError } from "../errors.ts";
import { absolute, ancestorsOf, join, targetStatOf } from "../storage/paths.ts";
import { configFolder, env, knownHome } from "../storage/user_folders.ts";

export interface SettingsFile {
  readonly path: string;
  /** Without a byte order mark. */
  readonly text: string;
  /** A project's file comes with a cloned repository, so it is trusted less. */
  readonly owner: "user" | "project";
}

const MAX_BYTES = 1 << 18;

/** The file at `name` in the user's configuration folder, or on macOS in `~/Library/Application Support`. */
export function findUserFile(name: string): SettingsFile | undefined {
  const home = knownHome(), folders: string[] = [];
  // With no home there are no settings, and a session can still be named by its path.
  if (home ?? env("XDG_CONFIG_HOME") ?? env("APPDATA")) folders.push(configFolder());
  if (home && Deno.build.os === "darwin") folders.push(join(home, "Library/Application Support"));
  return readFirst(folders, name, "user");
}

/** The nearest file called `name` from `cwd` up to the repository's root. Outside a repository, only `cwd` counts. */
export function findProjectFile(name: string, cwd: string): SettingsFile | undefined {
  const folders = ancestorsOf(absolute(cwd)), root = folders.findIndex((folder) => targetStatOf(join(folder, ".git")));
  return readFirst(root < 0 ? [folders[0]] : folders.slice(0, root + 1), name, "project");
}

function readFirst(folders: readonly string[], name: string, owner: SettingsFile["owner"]): SettingsFile | undefined {
  for (const folder of folders) {
    const path = join(folder, name), info = targetStatOf(path);
    if (info) return { path, text: readText(path, info), owner };
  }
}

function readText(path: string, info: Deno.FileInfo): string {
  // A repository can hold a link to a pipe or a device, which would never end.
  if (!info.isFile) throw new PareError("settings", `${path} is not a regular file`);
  if (info.size > MAX_BYTES) throw new PareError("settings", `${path} is over 256 KiB, the limit for settings`);
  const bytes = onFile("read", path, () => Deno.readFileSync(path));
  // Windows PowerShell's `>` writes UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}
