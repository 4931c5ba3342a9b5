import { findProject, subfolderIn } from "../find/listing/find_project.ts";
import type { Agent } from "../model/agent.ts";
import { wrapNote } from "../model/note.ts";
import type { Tenure } from "../model/session.ts";
import { ORIGIN_OPENING, tenuresText } from "../read/author_of.ts";
import { exists, join, realPath } from "../storage/paths.ts";

/** What tells `target` where the conversation comes from, and which instructions in `cwd` it would not read by itself. */
export function originNote({ label }: Agent, target: Agent, tenures: readonly Tenure[], cwd: string): string {
  const sentences = [
    `${ORIGIN_OPENING}${label}. The user has moved it here with pare, and you go on with the work.`,
    "Its tool calls did run, and stand here as results of `pare recall`, which you can run in the shell for more.",
    `They name the tools of ${label}: use your own. Read a file again before you edit it.`,
    tenuresText(tenures),
  ];
  const files = foreignInstructions(tenures.map(({ agent }) => agent), target, cwd);
  if (files.length) sentences.push(`The project has instructions for that work, so read them: ${files.join(", ")}`);
  return wrapNote(sentences.join(" "));
}

/** The files are named from `cwd`. No folder's name goes into the note, since a note is trusted. */
function foreignInstructions(authors: readonly Agent[], target: Agent, cwd: string): string[] {
  const names = new Set(authors.flatMap(({ client }) => client.instructionFiles));
  const foreign = [...names].filter((name) => !target.client.instructionFiles.includes(name));
  const subfolder = subfolderIn(findProject(cwd), realPath(cwd)), depth = subfolder ? subfolder.split("/").length : 0;
  const folders = Array.from({ length: depth + 1 }, (_, up) => "../".repeat(up));
  return folders.flatMap((folder) => foreign.map((name) => folder + name)).filter((path) => exists(join(cwd, path)));
}
