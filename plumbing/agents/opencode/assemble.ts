import type { Json } from "../../jsonl/json.ts";
import type { NewSession } from "../../model/plan.ts";
import { exists } from "../../storage/paths.ts";
import { databaseVersion, latestModel } from "./database.ts";
import { usualDatabase } from "./folders.ts";
import { blankHeader, forkHeader } from "./header.ts";
import { Chain as Chain1 } from "./v1/chain.ts";
import { Chain as Chain2 } from "./v2/chain.ts";

/** With this, the screen of 1.x goes on with the user's default model. `opencode run` needs `--model`. */
const NO_MODEL = { providerID: "pare", modelID: "pare" };

/** A session for the version that uses the database, and for 2.x where there is none yet. */
export function assemble(records: readonly Json[], session: NewSession): Json[] {
  const path = usualDatabase(), version = (exists(path) ? databaseVersion(path) : undefined) ?? 2;
  const { id, cwd, origin } = session;
  const chain = version === 2
    ? new Chain2(id)
    : new Chain1(id, { cwd, agent: "build", model: latestModel(path) ?? NO_MODEL });
  return [forkHeader(blankHeader(version, origin, cwd), session), ...records.map((record) => chain.add(record))];
}
