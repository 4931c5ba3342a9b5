import type { Agent } from "../../model/agent.ts";
import { describe, type Facts, learn, recognises, TRAFFIC } from "./describe.ts";
import { flatten, needsForgotten, stillNeeded } from "./flatten.ts";
import { enclosing, folders, forkPath, identify, locate, project, resume } from "./folders.ts";
import { link } from "./link.ts";
import { isCompressed, open } from "./open.ts";
import { parts } from "./parts.ts";
import { repairs } from "./repairs.ts";
import { write } from "./write.ts";

export const codex: Agent<Facts> = {
  name: "codex",
  label: "Codex",
  mark: "◆",
  folders,
  locate,
  identify,
  project,
  enclosing,
  resume,
  recognisesBytes: isCompressed,
  recognises,
  traffic: TRAFFIC,
  open,
  describe,
  parts,
  learn,
  link,
  answersCalls: true,
  stillNeeded,
  needsForgotten,
  flatten,
  repairs,
  // The order of the lines is the only link between them.
  relinks: () => [],
  write,
  forkPath,
  forkNote: "Codex resumes only from its own sessions folder. Its picker lists a fork once it has been resumed by id.",
  refusesInPlace: () => "Codex's caches and its own forks hold byte offsets into the file",
};
