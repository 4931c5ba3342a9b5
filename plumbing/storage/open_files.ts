/** Writes every byte: one `writeSync` may take only some of them. */
export function writeAll(sink: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += sink.writeSync(bytes.subarray(done));
}

/** EINVAL and ENOTTY, ENOTSUP and EOPNOTSUPP on macOS, and ENOTSUP on Linux. Deno names none of them. */
const UNSUPPORTED = /\(os error (22|25|45|102|95)\)/;

/**
 * Puts a file's bytes on the disk, where the volume can. On macOS, Deno asks for a flush of the drive's cache, which SMB
 * and WebDAV volumes refuse. Any other failure, such as a full disk, is thrown.
 */
export function syncFile(file: Pick<Deno.FsFile, "syncSync">): void {
  try {
    file.syncSync();
  } catch (error) {
    if (Deno.build.os === "windows" || !UNSUPPORTED.test(String(error))) throw error;
  }
}

/** It has no name from the start, so that nothing of a session is left behind, however the process ends. */
export function namelessFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "pare-" }), file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
