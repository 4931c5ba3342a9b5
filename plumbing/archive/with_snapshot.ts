import { tagOf } from "../model/reference.ts";
import { wherePossible } from "../storage/atomic_file.ts";
import { dirname, filesUnder, join } from "../storage/paths.ts";
import { listArchive, pathsOf } from "./snapshots.ts";
import { tagFilesOf } from "./tags.ts";

/**
 * Puts the archive's loose copies of a session on the disk, with their tags, before its own file is removed or replaced.
 * A fork does not wait for that, since the agent still has its source.
 */
export function syncSources(sessionId: string): void {
  for (const { id, loose, session_id } of listArchive(tagOf(sessionId))) {
    if (!loose || session_id !== sessionId) continue;
    const folder = pathsOf(id).loose;
    const files = [...filesUnder(folder).map((file) => join(folder, file)), ...tagFilesOf(id)];
    for (const path of new Set([...files, ...files.map((file) => dirname(file)), dirname(folder)])) {
      wherePossible(() => {
        // Windows syncs only what is open for writing.
        using file = Deno.openSync(path, { read: true, write: Deno.build.os === "windows" });
        file.syncSync();
      });
    }
  }
}
