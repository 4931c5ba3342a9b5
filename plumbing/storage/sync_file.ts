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
