import type { Agent } from "../../model/agent.ts";
import { dirname, join } from "../../storage/paths.ts";
import { UUIDS } from "../shared/uuids.ts";
import { compose } from "./compose.ts";
import { describe, ENVELOPE, type Facts, recognises, TRAFFIC } from "./describe.ts";
import { extension } from "./extension.ts";
import { enclosing, folders, identify, locate, project, refusesInPlace, resume, signOfUse } from "./folders.ts";
import { forgetter } from "./forget.ts";
import { learn } from "./learn.ts";
import { assistantOpener, link, type Links } from "./link.ts";
import { assemble, newPath } from "./new_session.ts";
import { ownFiles, stepFiles } from "./own_files.ts";
import { listing } from "./listing.ts";
import { parts } from "./parts.ts";
import { flatten, relinks, repairs } from "./repairs.ts";
import { sideFiles } from "./side_files.ts";
import { unwrap } from "./unwrap.ts";
import { traces } from "./traces.ts";
import { withoutThinking } from "./without_thinking.ts";
import { workFolder } from "./work_folder.ts";
import { ClaudeWriter } from "./write.ts";

export const claude: Agent<Facts, Links> = {
  name: "claude",
  label: "Claude Code",
  mark: "✻",
  store: {
    folders,
    traces,
    locate,
    identify,
    project,
    workFolder,
    ids: UUIDS,
    newPath,
    // The folder's name cannot be computed from the session, so a fork lies beside its source.
    forkPath: ({ path }, { id }) => join(dirname(path), `${id}.jsonl`),
    sideFiles,
    ownFiles,
    stepFiles,
  },
  format: {
    recognises,
    describe,
    parts,
    unwrap,
    learn,
    listing,
    link,
    demands: () => ({ api: "messages", callId: /^[\w-]+$/, result: "before-response", skipsRepeats: true }),
    assistantOpener,
    flatten,
    repairs,
    relinks,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new ClaudeWriter(session, plan, fork),
    traffic: TRAFFIC,
    envelope: ENVELOPE,
    forgetter,
  },
  client: { enclosing, resume, switchTo: (_path, id) => [`/resume ${id}`], signOfUse, refusesInPlace, extension },
};
