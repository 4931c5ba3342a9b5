// excise keeps `~/.excise/snapshots/SESSION/TIME.jsonl.gz`, calls that `SESSION/TIME`, and logs to `~/.excise/edit_log.jsonl`.
import { asString, parseObject } from "../jsonl/json.ts";
import { exists, isAbsolute, join } from "./paths.ts";
import { homeFolder } from "./user_folders.ts";

export function exciseSnapshotsFolder(): string {
  return join(homeFolder(), ".excise/snapshots");
}

/** The file of the snapshot that excise knows by this id, if there is one. */
export function exciseSnapshotPath(id: string): string | undefined {
  const path = join(exciseSnapshotsFolder(), `${id}.jsonl.gz`);
  return exists(path) ? path : undefined;
}

/** The file that one of excise's snapshots was taken of. Only the user's own log may say: it chooses what is replaced. */
export function exciseSourceOf(archive: string): string | undefined {
  const log = join(homeFolder(), ".excise/edit_log.jsonl"), id = idIn(archive);
  if (!exists(log)) return undefined;
  const entry = Deno.readTextFileSync(log).split("\n").map(parseObject)
    .findLast((entry) => idIn(asString(entry?.snapshot) ?? "") === id);
  const path = asString(entry?.source_path) ?? "";
  // A relative path does not say what it started from.
  return isAbsolute(path) ? path : undefined;
}

/** The log has a snapshot's id or its path. */
function idIn(name: string): string {
  return name.replace(/\.jsonl\.gz$/, "").split(/[\\/]/).slice(-2).join("/");
}
