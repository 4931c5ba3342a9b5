import type { Json } from "../../jsonl/json.ts";
import type { NewSession } from "../../model/plan.ts";
import { defaultProvider, forkPath } from "./folders.ts";

/** A path in no Codex folder stands for the current one. */
const NO_SOURCE = "";

/** Codex adds its own instructions. Its terminal UI goes on only with a provider that the user has configured. */
export function assemble(records: readonly Json[], { id, cwd, branch, origin, time, title }: NewSession): Json[] {
  const payload = {
    id,
    timestamp: time,
    cwd,
    originator: "pare",
    cli_version: "0.0.0",
    source: "cli",
    model_provider: defaultProvider(NO_SOURCE),
    git: branch === undefined ? undefined : { branch },
    pare: { origin, forked_at: time, title },
  };
  return [{ timestamp: records[0].timestamp, type: "session_meta", payload }, ...records];
}

export function newPath(session: NewSession): string {
  return forkPath({ path: NO_SOURCE }, session);
}
