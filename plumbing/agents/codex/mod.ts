import type { Agent } from "../../model/agent.ts";
import { listing } from "./listing.ts";
import { isCompressed } from "../../storage/zstd.ts";
import { UUIDS } from "../shared/uuids.ts";
import { compose } from "./compose.ts";
import { describe, type Facts, learn, recognises, TRAFFIC } from "./describe.ts";
import { extension } from "./extension.ts";
import { flatten, needsForgotten, stillNeeded } from "./flatten.ts";
import { enclosing, folders, forkPath, identify, locate, project, resume, signOfUse } from "./folders.ts";
import { link, type Links } from "./link.ts";
import { assemble, newPath } from "./new_session.ts";
import { open } from "./open.ts";
import { dependants, ownFiles } from "./own_files.ts";
import { parts } from "./parts.ts";
import { repairs } from "./repairs.ts";
import { unwrap } from "./unwrap.ts";
import { traces } from "./traces.ts";
import { CodexWriter } from "./write.ts";

export const codex: Agent<Facts, Links> = {
  name: "codex",
  label: "Codex",
  mark: "◆",
  store: {
    folders,
    traces,
    locate,
    identify,
    project,
    recognisesBytes: isCompressed,
    open,
    ids: UUIDS,
    newPath,
    forkPath,
    ownFiles,
    dependants,
  },
  format: {
    recognises,
    describe,
    parts,
    unwrap,
    learn,
    listing,
    link,
    demands: () => ({ api: "responses", callId: /^.{1,64}$/s, result: "after-call" }),
    answersCalls: true,
    // For some models Codex takes the middle out at 12,000 bytes, and for others at 48,000.
    longestResult: 11_900,
    flatten,
    repairs,
    compose,
    assemble,
    writer: (session, plan, fork) => new CodexWriter(session, plan, fork),
    traffic: TRAFFIC,
    forgetter: () => ({ stillNeeded, needsForgotten }),
  },
  client: {
    enclosing,
    resume,
    switchTo: (_path, id) => [`/resume ${id}`],
    signOfUse,
    refusesInPlace: () => "Codex's caches and its own forks hold byte offsets into the file",
    forkNote:
      "Codex resumes only from its own sessions folder. Its picker lists a fork once it has been resumed by id.",
    extension,
  },
};
