import type { Fork, NewSession } from "../../model/plan.ts";
import type { About } from "../../model/session.ts";
import type { FolderSettings, LocatedFile, Store, Traces } from "../../model/store.ts";
import { absolute, basename, dirname, filesUnder, folderEntries, isInside, join } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { UUIDS } from "../shared/ids.ts";
import { homeTraces, outputFiles } from "../shared/store.ts";
import type { Facts } from "./describe.ts";
import { agentFolder, chosenFolders, folders, sessionDirIn, usersSettings } from "./folders.ts";
import type { Links } from "./link.ts";

const TIMED_NAME = /^\d{4}-[\dT-]+Z_.+\.jsonl$/;

const MASKABLE = ["sessions", "pi-debug.log", "pi-crash.log"];
/** Programs. */
const SKIPPED = ["bin", "npm", "git", "node_modules", "extensions"];
/** All of an output that was too long to send. */
const TEMPORARY = { markers: ["pi-bash", "pi-outp", "pi-powe"], name: /\/pi-[\w-]+\.log/ };

export const store: Store<Facts, Links> = {
  folders,
  locate,
  identify: (path) => ({ id: idIn(path) }),
  project,
  ids: UUIDS,
  newPath,
  forkPath: ({ path }, fork) => join(dirname(path), fileName(fork)),
  stepFiles: outputFiles,
  traces,
};

/** Sessions lie in a folder for each project, or side by side in a chosen one. Extensions put subagents' deeper. */
function locate(_settings: FolderSettings, subagents: boolean): LocatedFile[] {
  const [root] = folders();
  const found = filesUnder(root).flatMap((file): LocatedFile | [] => {
    const path = `${root}/${file}`, subagent = file.indexOf("/") !== file.lastIndexOf("/");
    return file.endsWith(".jsonl") && (subagents || !subagent) ? { path, id: idIn(path), subagent } : [];
  });
  const chosen = chosenFolders().flatMap((folder) =>
    folderEntries(folder).filter(({ name }) => TIMED_NAME.test(name)).map(({ name }) => `${folder}/${name}`)
  );
  return found.concat(chosen.filter((path) => !isInside(path, root)).map((path) => ({ path, id: idIn(path) })));
}

/** A file is named `TIME_ID.jsonl`. */
function idIn(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/^\d{4}-[\dT-]+Z_|\.jsonl$/g, "");
}

function project(path: string, { cwd }: About): string {
  return cwd === undefined ? basename(dirname(path)) : `--${cwd.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
}

function traces(settings: FolderSettings): Traces {
  const { maskable, readOnly } = homeTraces(agentFolder(), MASKABLE, SKIPPED), [own] = folders();
  // A setting may put sessions into any folder, among files that are not Pi's.
  const elsewhere = locate(settings, true).map(({ path }) => path).filter((path) => !path.startsWith(`${own}/`));
  return { maskable: [own, ...maskable, ...elsewhere], readOnly, temporary: TEMPORARY };
}

/** In a folder that the user chose, the sessions of all projects lie side by side. */
function newPath(session: NewSession): string {
  const { cwd } = session, [root] = folders(), chosen = sessionDirIn(usersSettings());
  if (env("PI_CODING_AGENT_SESSION_DIR")) return join(root, fileName(session));
  return join(chosen ? absolute(cwd, chosen) : join(root, project("", { cwd })), fileName(session));
}

function fileName({ id, time }: Fork): string {
  return `${time.replace(/[:.]/g, "-")}_${id}.jsonl`;
}
