import type { Agent } from "../../model/agent.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { enclosing, folders, forkPath, identify, locate, project } from "./folders.ts";
import { needsForgotten, stillNeeded } from "./forget.ts";
import { link } from "./link.ts";
import { parts } from "./parts.ts";
import { flatten, relinks, repairs } from "./repairs.ts";
import { write } from "./write.ts";

export const pi: Agent<Facts> = {
  name: "pi",
  label: "Pi",
  mark: "π",
  folders,
  locate,
  identify,
  project,
  enclosing,
  resume: (path) => ({ argv: ["pi", "--session", path] }),
  recognises,
  traffic: /"role":"(?:assistant|toolResult|bashExecution|system)"|"type":"compaction"/,
  describe,
  parts,
  learn,
  link,
  answersCalls: true,
  stillNeeded,
  needsForgotten,
  flatten,
  repairs,
  relinks,
  write,
  forkPath,
  refusesInPlace: () => "Pi gives no sign of whether a session is open",
};
