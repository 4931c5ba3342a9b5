import { asObject, type Json } from "../../jsonl/json.ts";
import type { NewSession } from "../../model/plan.ts";
import type { FolderSettings } from "../../model/store.ts";
import { realPath } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { folders } from "./folders.ts";
import { LONGEST_NAME, nameOf } from "./work_folder.ts";
/** The client passes over a model that it does not know. pare counts this one's tokens as the latest models do. */
const ANY_MODEL = "claude";

export function assemble(records: readonly Json[], { id, cwd, branch, origin, time, title }: NewSession): Json[] {
  const envelope = { userType: "external", entrypoint: "cli", cwd, sessionId: id, gitBranch: branch };
  const chain = records.map((record, at) => {
    const message = record.type === "assistant" ? { ...asObject(record.message), model: ANY_MODEL } : record.message;
    return { parentUuid: records[at - 1]?.uuid ?? null, isSidechain: false, ...record, message, ...envelope };
  });
  return [
    { type: "cc-session-fork", origin, forked_at: time },
    ...chain,
    { type: "custom-title", customTitle: title, sessionId: id },
  ];
}

/** Of several folders in the settings, the one that the client would use by itself comes first. */
export function newPath({ id, cwd }: NewSession, settings: FolderSettings): string {
  const chosen = folders(settings), [usual] = folders({});
  const project = env("CLAUDE_CODE_PROJECT_DIR_NAME") ?? slugOf(cwd);
  return `${chosen.includes(usual) ? usual : chosen[0]}/${project}/${id}.jsonl`;
}

/** The name that the client gives a project's folder. */
function slugOf(cwd: string): string {
  const real = realPath(cwd), slug = nameOf(real);
  if (slug.length <= LONGEST_NAME) return slug;
  const native = Deno.build.os === "windows" ? real.replaceAll("/", "\\") : real;
  let hash = 0;
  for (let at = 0; at < native.length; at++) hash = (Math.imul(31, hash) + native.charCodeAt(at)) | 0;
  return `${slug.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}
