import { dirname, join } from "pathe";
import type { Agent } from "../../model/agent.ts";
import { describe, type Facts, recognises, TRAFFIC } from "./describe.ts";
import { enclosing, folders, identify, locate, project, refusesInPlace, resume } from "./folders.ts";
import { learn } from "./learn.ts";
import { link, stillNeeded } from "./link.ts";
import { parts } from "./parts.ts";
import { flatten, relinks, repairs } from "./repairs.ts";
import { sideFiles } from "./side_files.ts";
import { write } from "./write.ts";

export const claude: Agent<Facts> = {
  name: "claude",
  label: "Claude Code",
  mark: "✻",
  folders,
  locate,
  identify,
  project,
  enclosing,
  resume,
  recognises,
  traffic: TRAFFIC,
  describe,
  parts,
  learn,
  link,
  stillNeeded,
  flatten,
  repairs,
  relinks,
  write,
  // The folder's name cannot be computed from the session, so a fork lies beside its source.
  forkPath: ({ path }, { id }) => join(dirname(path), `${id}.jsonl`),
  sideFiles,
  refusesInPlace,
};
