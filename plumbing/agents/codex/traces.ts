import type { Traces } from "../../model/store.ts";
import { dirname } from "../../storage/paths.ts";
import { homeTraces } from "../shared/home_traces.ts";
import { folders } from "./folders.ts";

const MASKABLE = [
  "sessions",
  "archived_sessions",
  "history.jsonl",
  "session_index.jsonl",
  "log",
  "shell_snapshots",
  "memories",
];
/** Programs, and checkouts of the user's projects. */
const SKIPPED = ["plugins", "packages", "bin", "tmp", ".tmp", "vendor_imports", "worktrees"];

export function traces(): Traces {
  return homeTraces(dirname(folders()[0]), MASKABLE, SKIPPED);
}
