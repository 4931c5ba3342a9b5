import { fileSource } from "../../jsonl/byte_source.ts";
import type { Agent } from "../../model/agent.ts";
import type { Launch } from "../../model/client.ts";
import { exists } from "../../storage/paths.ts";
import { env } from "../../storage/user_folders.ts";
import { assemble } from "./assemble.ts";
import { compose } from "./compose.ts";
import { databaseVersion, hasSession, openRows, sessionStamp } from "./database.ts";
import { EXPORT_FILE } from "./export_file.ts";
import type { Facts } from "./facts.ts";
import {
  folders,
  forkPath,
  holdsSessions,
  locate,
  project,
  recognisesBytes,
  traces,
  usualDatabase,
} from "./folders.ts";
import { SESSION_IDS } from "./ids.ts";
import { assistantOpener, demands, link, longestResultAt } from "./link.ts";
import { describe, learn, parts, recognises } from "./records.ts";
import { flatten, repairs } from "./repairs.ts";
import { stepFiles } from "./step_files.ts";
import { unwrap } from "./unwrap.ts";
import { withoutThinking } from "./without_thinking.ts";
import { OpenCodeWriter } from "./write.ts";

export const opencode: Agent<Facts> = {
  name: "opencode",
  label: "OpenCode",
  mark: "▣",
  store: {
    folders,
    locate,
    identify: () => ({}),
    stamp: ({ path, id }) => id !== undefined && holdsSessions(path) ? sessionStamp({ path, id }) : undefined,
    project,
    recognisesBytes,
    open: ({ path, id }, ends = false) =>
      Promise.try(() => holdsSessions(path) ? openRows(path, id, ends) : fileSource(path)),
    document: EXPORT_FILE,
    ids: SESSION_IDS,
    forkPath,
    newPath: usualDatabase,
    stepFiles,
    traces,
    ownFiles: ({ path }) => holdsSessions(path) ? undefined : [path],
    database: {
      holds: holdsSessions,
      has: (address) => exists(address.path) && hasSession(address),
      add: async (address, written) => (await import("./program.ts")).importFile(address, written),
      remove: async (address) => (await import("./program.ts")).deleteSession(address),
    },
  },
  format: {
    recognises,
    describe,
    parts,
    unwrap,
    learn,
    link,
    answersCalls: true,
    longestResultAt,
    assistantOpener,
    demands,
    flatten,
    repairs,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new OpenCodeWriter(session, plan, fork),
  },
  client: {
    enclosing: () => env("OPENCODE_SESSION_ID"),
    // 1.x does not say which session.
    encloses: () => env("OPENCODE") !== undefined,
    resume,
    switchTo: () => ["/sessions", "and choose the newest"],
    removalHint: (id) => `\`opencode session delete ${id}\` removes it.`,
    refusesInPlace: ({ path }) => holdsSessions(path) ? "pare never writes OpenCode's database" : undefined,
    forkNote: "OpenCode resumes an export only after `opencode session import FILE`, or in 1.x `opencode import FILE`",
  },
};

function resume(path: string, id: string): Launch | null {
  if (!holdsSessions(path)) return null;
  const argv = ["opencode", "--session", id];
  if (path === usualDatabase()) return { argv };
  // The background service of 2.x has the usual database open.
  return { argv: databaseVersion(path) === 2 ? [...argv, "--standalone"] : argv, env: { OPENCODE_DB: path } };
}
