import type { SessionFile } from "../../model/session.ts";
import type { LeftText, Traces } from "../../model/store.ts";
import { join } from "../../storage/paths.ts";
import { hasRowsOf } from "../shared/database_rows.ts";
import { currentHome, IN_HOME } from "./folders.ts";

const MASKABLE = ["session-state", "logs", "command-history-state.json"];
/** All of an output that was too long to send. */
const temporary = { markers: ["copilot-tool-output-"], name: /\/[\w-]*copilot-tool-output-[\w-]+\.txt/ };

export function traces(): Traces {
  const home = currentHome();
  return { maskable: MASKABLE.map((name) => join(home, name)), readOnly: [home], temporary };
}

/** The client copies each turn into an index for its search. */
export function leftInDatabases({ path, id }: SessionFile): LeftText[] {
  const index = join(IN_HOME.exec(path)?.[1] ?? currentHome(), "session-store.db");
  if (id === undefined || !hasRowsOf(index, id)) return [];
  const hint = "It is only a search index: close Copilot CLI, and delete it with its -wal and -shm files.";
  return [{ path: index, hint }];
}
