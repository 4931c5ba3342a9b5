/** It has no name from the start, so that nothing of a session is left behind, however the process ends. */
export function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "pare-" }), file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
