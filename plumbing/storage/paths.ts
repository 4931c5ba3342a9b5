// The one place that imports a path library. Every path in pare has forward slashes between its parts.
// @ts-types="@types/path-browserify"
import posix from "path-browserify";
import * as pathe from "pathe";
import { wherePossible } from "../errors.ts";

type Library = Pick<typeof posix, "basename" | "dirname" | "extname" | "isAbsolute" | "join" | "normalize" | "resolve">;

// Taken by name, so that the bundle leaves out pathe's `delimiter`, which loads Node's `process`: 10 ms.
const windows: Library = {
  basename: pathe.basename,
  dirname: pathe.dirname,
  extname: pathe.extname,
  isAbsolute: pathe.isAbsolute,
  join: pathe.join,
  normalize: pathe.normalize,
  resolve: pathe.resolve,
};

/**
 * `pathe` reads a backslash as a separator, which is right on Windows alone: elsewhere it is a character of a name.
 * `path-browserify` is Node's `path.posix`, without the 5 ms that `node:path` takes to load.
 */
const library: Library = Deno.build.os === "windows" ? windows : posix;

export const { basename, dirname, extname, isAbsolute, join, normalize }: Library = library;

/** An absolute path with forward slashes. `resolve` alone would ask Node's `process` for the folder, which takes 9 ms. */
export function absolute(path: string, ...below: readonly string[]): string {
  return library.resolve(isAbsolute(path) ? "/" : Deno.cwd(), path, ...below);
}

/** An absolute path without symbolic links, spelt as on disk. The part of it that is gone stays as it is. */
export function realPath(path: string): string {
  try {
    return normalize(Deno.realPathSync(path));
  } catch {
    const whole = absolute(path), parent = dirname(whole);
    return parent === whole ? whole : join(realPath(parent), basename(whole));
  }
}

/** A path in a form to compare by. Names on Windows and macOS ignore case, and on macOS also how an accent is encoded. */
export function comparable(path: string, os: typeof Deno.build.os = Deno.build.os): string {
  if (os === "windows") return path.replaceAll("\\", "/").toLowerCase();
  return os === "darwin" ? path.normalize().toLowerCase() : path;
}

/** An absolute path with its names in the letter case that they have on disk. Links stay as they are. */
export function spelledAsOnDisk(path: string): string {
  const whole = absolute(path), parent = dirname(whole);
  if (Deno.build.os === "linux" || parent === whole) return whole;
  const name = basename(whole), realName = basename(realPath(whole));
  return join(spelledAsOnDisk(parent), comparable(realName) === comparable(name) ? realName : name);
}

/** Whether two paths lead to one place, through links and in any spelling that the system allows. */
export function isSamePath(a: string, b: string): boolean {
  if (a === b) return true;
  const [realA, realB] = [realPath(a), realPath(b)];
  // A volume may be set to tell case apart.
  return comparable(realA) === comparable(realB) && statOf(realA)?.ino === statOf(realB)?.ino;
}

/** Whether `path` lies below `folder`. Both are absolute, and links are not followed. */
export function isInside(path: string, folder: string): boolean {
  return comparable(path).startsWith(comparable(folder).replace(/\/?$/, "/"));
}

/** What is in a folder. One that is missing or unreadable is empty, so that it never spoils a listing. */
export function folderEntries(folder: string): Deno.DirEntry[] {
  return wherePossible(() => [...Deno.readDirSync(folder)]) ?? [];
}

/** The files under a folder, as paths relative to it. */
export function filesUnder(folder: string): string[] {
  return folderEntries(folder).flatMap(({ name, isDirectory }) =>
    isDirectory ? filesUnder(`${folder}/${name}`).map((file) => `${name}/${file}`) : [name]
  );
}

/** The facts about what has this name, without following a link, or undefined if nothing has. */
export function statOf(path: string): Deno.FileInfo | undefined {
  return wherePossible(() => Deno.lstatSync(path));
}

/** The same for what a link leads to. */
export function targetStatOf(path: string): Deno.FileInfo | undefined {
  return wherePossible(() => Deno.statSync(path));
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

/** A file's permissions. Where the system has none, those of a private file. */
export function modeOf({ mode }: Deno.FileInfo): number {
  return (mode ?? 0o600) & 0o777;
}

/** The milliseconds since a file was modified. For one that is gone it is NaN, so that no comparison holds. */
export function ageOf(path: string): number {
  return Date.now() - Number(statOf(path)?.mtime);
}

/** `folder`, and then each that it lies in. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}
