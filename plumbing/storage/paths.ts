import { isAbsolute, resolve } from "pathe";

/** An absolute path with forward slashes. `resolve` alone would ask Node's `process` for the folder, which takes 9 ms. */
export function absolute(path: string, ...below: readonly string[]): string {
  return resolve(isAbsolute(path) ? "/" : Deno.cwd(), path, ...below);
}

/** What is in a folder. One that is missing or unreadable is empty, so that it never spoils a listing. */
export function folderEntries(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)];
  } catch {
    return [];
  }
}

/** The files under a folder, as paths relative to it. */
export function filesUnder(folder: string): string[] {
  return folderEntries(folder).flatMap(({ name, isDirectory }) =>
    isDirectory ? filesUnder(`${folder}/${name}`).map((file) => `${name}/${file}`) : [name]
  );
}

/** The facts about what has this name, without following a link, or undefined if nothing has. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}
