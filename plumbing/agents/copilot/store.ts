import { type Fork, isChanged, type Plan } from "../../model/plan.ts";
import type { Session, SessionFile } from "../../model/session.ts";
import type { Found, SideFile, Store, UnreadSessions } from "../../model/store.ts";
import { basename, dirname, exists, filesUnder, folderEntries, join } from "../../storage/paths.ts";
import { UUIDS } from "../shared/ids.ts";
import { outputFiles, projectByFolder } from "../shared/store.ts";
import type { Facts } from "./describe.ts";
import { currentHome, folders, IN_HOME, ownFolder, pathIn } from "./folders.ts";
import type { CopilotSession, Links } from "./link.ts";
import { leftInDatabases, traces } from "./traces.ts";
import { manifest, nameIn } from "./workspace.ts";

/** The plan, the database that holds the task list, and the agent's own notes. */
const WORK_FILE = /^(?:plan\.md$|session\.db(?:-wal)?$|files\/|research\/)/;

export const store: Store<Facts, Links> = {
  folders,
  locate,
  unread,
  identify,
  project: projectByFolder,
  traces,
  leftInDatabases,
  ids: UUIDS,
  forkPath,
  newPath: ({ id }) => pathIn(currentHome(), id),
  manifest,
  sideFiles,
  stepFiles: outputFiles,
  ownFiles: ({ path }) => [ownFolder(path) ?? path],
};

/** The client makes a session's folder before anything is asked, and its events only then. */
function locate(): Found[] {
  const home = currentHome();
  return folderEntries(`${home}/session-state`).flatMap(({ name: id }) => {
    const path = pathIn(home, id);
    return exists(path) ? { path, id, ...nameIn(dirname(path)) } : [];
  });
}

function unread(): UnreadSessions[] {
  return ["session-state", "history-session-state"].map((name) => {
    const folder = join(currentHome(), name), reason = "They are in the form of an early Copilot CLI.";
    const ids = folderEntries(folder).flatMap(({ name }) => /([\da-f-]{36}).*\.jsonl?$/.exec(name)?.[1] ?? []);
    return { ids, folder, reason };
  });
}

function identify(path: string): Pick<SessionFile, "id" | "title" | "autoTitle"> {
  return basename(path) === "events.jsonl" ? { id: IN_HOME.exec(path)?.[2], ...nameIn(dirname(path)) } : {};
}

function forkPath({ path }: Pick<Session, "path">, { id }: Fork): string {
  return pathIn(IN_HOME.exec(path)?.[1] ?? currentHome(), id);
}

/** Checkpoints are copies of the summaries, so they stay behind once one of those changes. */
function sideFiles(session: CopilotSession, plan: Plan, fork: Fork): SideFile[] {
  const from = ownFolder(session.path), to = dirname(forkPath(session, fork));
  if (from === undefined) return [];
  const keepsSummaries = !session.messages.some((event) =>
    event.blocks[0]?.use === "summary" && isChanged(plan, event, 0)
  );
  return filesUnder(from).filter((file) => WORK_FILE.test(file) || (keepsSummaries && file.startsWith("checkpoints/")))
    .map((file) => ({ from: join(from, file), to: join(to, file) }));
}
