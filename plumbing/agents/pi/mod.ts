import type { Agent } from "../../model/agent.ts";
import { env } from "../../storage/user_folders.ts";
import { UUIDS } from "../shared/uuids.ts";
import { compose } from "./compose.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { extension } from "./extension.ts";
import { enclosing, folders, forkPath, identify, locate, project } from "./folders.ts";
import { PiForgetter } from "./forget.ts";
import { assistantOpener, demands, link, type Links } from "./link.ts";
import { listing } from "./listing.ts";
import { assemble, newPath } from "./new_session.ts";
import { parts } from "./parts.ts";
import { flatten, relinks, repairs } from "./repairs.ts";
import { signOfUse } from "./sign_of_use.ts";
import { stepFiles } from "./step_files.ts";
import { traces } from "./traces.ts";
import { withoutThinking } from "./without_thinking.ts";
import { PiWriter } from "./write.ts";

export const pi: Agent<Facts, Links> = {
  name: "pi",
  label: "Pi",
  mark: "π",
  store: {
    folders,
    locate,
    identify,
    project,
    ids: UUIDS,
    newPath,
    forkPath,
    ownFiles: ({ path }) => [path],
    stepFiles,
    traces,
  },
  format: {
    recognises,
    describe,
    parts,
    learn,
    listing,
    link,
    demands,
    answersCalls: true,
    assistantOpener,
    flatten,
    repairs,
    relinks,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new PiWriter(session, plan, fork),
    traffic: /"role":"(?:assistant|toolResult|bashExecution|system)"|"type":"compaction"/,
    forgetter: () => new PiForgetter(),
  },
  client: {
    enclosing,
    // A `!` command is not told its session.
    encloses: () => env("PI_CODING_AGENT") !== undefined,
    signOfUse,
    resume: (path) => ({ argv: ["pi", "--session", path] }),
    // Pi's `/resume` takes no argument. `/import` opens a file that is already in the session folder as it is.
    switchTo: (path) => [`/import ${/\s/.test(path) ? `"${path}"` : path}`, "or choose it under /resume"],
    refusesInPlace: () => "Pi gives no sign of whether a session is open",
    extension,
  },
};
