// `workspace.yaml` lies beside a session's events. The client's list takes the name and the project from it.
import { parseObject } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { About, SessionFile } from "../../model/session.ts";
import type { Manifest } from "../../model/store.ts";
import { dirname, exists, join } from "../../storage/paths.ts";
import { readIfThere } from "../shared/store.ts";

const WORKSPACE = "workspace.yaml";
/** A value on its key's line, and any indented lines after it. */
const NAME = /^name: *(.*(?:\r?\n(?: .*|(?=\r?\n)))*)/m;

/** The name of the session in this folder. A listing reads thousands, which is too many for a YAML parser. */
export function nameIn(folder: string): Pick<SessionFile, "title" | "autoTitle"> {
  const text = readIfThere(join(folder, WORKSPACE));
  // The client resumes a session without it.
  if (!text) return {};
  const name = unquoted(NAME.exec(text)?.[1].trim() ?? "") || undefined;
  return /^user_named: *true/m.test(text) ? { title: name } : { autoTitle: name };
}

function unquoted(value: string): string {
  if (/^[|>]/.test(value)) return value.replace(/^.*|^ +/m, "").replace(/^ +/gm, "").trim();
  const folded = value.replace(/\s*\n\s*/g, " ");
  if (folded.startsWith("'")) return folded.slice(1, -1).replaceAll("''", "'");
  if (folded.startsWith('"')) return String(parseObject(`{"name":${folded}}`)?.name ?? folded.slice(1, -1));
  return folded === "null" ? "" : folded;
}

/** A string of JSON is also one of YAML. */
export function manifest(path: string, { id, title, time }: Fork, about: About): Manifest {
  const cwd = about.lastCwd ?? about.cwd, { branch } = about;
  const fields = {
    id,
    cwd,
    git_root: cwd && gitRoot(cwd),
    branch,
    name: title,
    user_named: true,
    created_at: time,
    updated_at: time,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) => value ? `${key}: ${yamlValue(value)}\n` : []);
  return { path: join(dirname(path), WORKSPACE), text: lines.join("") };
}

/** YAML takes none of these characters as they are. */
function yamlValue(value: string | boolean): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

function gitRoot(folder: string): string | undefined {
  if (exists(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}
