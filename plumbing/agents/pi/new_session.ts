import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { NewSession } from "../../model/plan.ts";
import { absolute, join } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { expanded, fileName, folders, project, usersSettings } from "./folders.ts";

/** Pi resumes on the model of the last answer, and warns if it does not know that one. */
export function assemble(records: readonly Json[], { id, cwd, origin, time, title }: NewSession): Json[] {
  const { defaultProvider: provider, defaultModel: model } = usersSettings();
  const entries = [...records, { type: "session_info", id: "title", timestamp: time, name: title }];
  const chain = entries.map(({ type, id, ...fields }: Json, at) => {
    const message = asObject(fields.message);
    if (message.role === "assistant") fields.message = { ...message, provider, model };
    return { type, id, parentId: entries[at - 1]?.id ?? null, ...fields };
  });
  return [{ type: "session", version: 3, id, timestamp: time, cwd, pare: { origin, forked_at: time } }, ...chain];
}

/** In a folder that the user chose, the sessions of all projects lie side by side. */
export function newPath(session: NewSession): string {
  const { cwd } = session, [root] = folders(), chosen = expanded(asString(usersSettings().sessionDir));
  if (env("PI_CODING_AGENT_SESSION_DIR")) return join(root, fileName(session));
  return join(chosen ? absolute(cwd, chosen) : join(root, project("", { cwd })), fileName(session));
}
