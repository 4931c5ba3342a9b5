import { asObject, type Json } from "../../jsonl/json.ts";
import type { Stamp } from "../../model/format.ts";
import type { Addition, Fork, NewSession } from "../../model/plan.ts";
import { exists } from "../../storage/paths.ts";
import { Chain1, Chain2, NO_TOKENS } from "./chain.ts";
import { databaseVersion, latestModel } from "./database.ts";
import type { Version } from "./describe.ts";
import { usualDatabase } from "./folders.ts";
import { IdMaker } from "./ids.ts";

/** With this, the screen of 1.x goes on with the user's default model. `opencode run` needs `--model`. */
const NO_MODEL = { providerID: "pare", modelID: "pare" };

/** Messages of 2.x. `toVersion1` gives them the other form. */
export function compose(addition: Addition, { seed, time, model = "pare" }: Stamp): Json[] {
  const id = `msg_${seed}`, created = Date.parse(time) || 0;
  // A response that is not completed is left out.
  const completed = { created, completed: created };
  const response = (content: Json, finish: string): Json => ({
    id,
    type: "assistant",
    time: completed,
    agent: "build",
    model: { id: model, providerID: "pare" },
    content: [content],
    finish,
  });
  switch (addition.kind) {
    case "prompt":
      return [{ id, type: "user", time: { created }, text: addition.text }];
    case "note":
      return [{ id, type: "synthetic", time: { created }, text: addition.text }];
    case "answer":
      return [response({ type: "text", text: addition.text }, "stop")];
    case "step": {
      const input = { command: addition.command }, content = [{ type: "text", text: addition.output }];
      const state = { status: "completed", input, content, metadata: { exit: 0 } };
      return [response({ type: "tool", id: `call_${seed}`, name: "shell", state, time: completed }, "tool-calls")];
    }
  }
}

/** A session for the version that uses the database, and for 2.x where there is none yet. */
export function assemble(records: readonly Json[], session: NewSession): Json[] {
  const path = usualDatabase(), version = (exists(path) ? databaseVersion(path) : undefined) ?? 2;
  const { cwd, origin } = session, ids = new IdMaker(session.id);
  const chain = version === 2
    ? new Chain2(ids)
    : new Chain1(ids, { cwd, agent: "build", model: latestModel(path) ?? NO_MODEL });
  return [forkHeader(blankHeader(version, origin, cwd), session), ...records.map((record) => chain.add(record))];
}

/** Stands for a header that is missing, or that is another agent's. An import replaces the project. */
export function blankHeader(version: Version, id: string, cwd: string): Json {
  const shared = { id, projectID: "global", time: { created: 0, updated: 0 } };
  if (version === 2) return { ...shared, location: { directory: cwd } };
  return { ...shared, slug: "pare", directory: cwd, version: "1" };
}

/** The header of a fork of the session with this one. The fork has no reverted messages, so no revert is staged. */
export function forkHeader(info: Json, fork: Fork): Json {
  // A summary holds the diffs of all the session's edits.
  const { revert: _revert, summary: _summary, ...rest } = info;
  const title = fork.title || "New session";
  if (fork.inPlace) return { ...rest, title };
  for (const field of ["parentID", "fork", "share", "outcome"]) delete rest[field];
  const now = Date.parse(fork.time), pare = { origin: info.id, forked_at: fork.time };
  return {
    ...rest,
    id: fork.id,
    title,
    cost: 0,
    tokens: NO_TOKENS,
    time: { created: now, updated: now },
    metadata: { ...asObject(info.metadata), pare },
  };
}
