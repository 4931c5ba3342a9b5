import type { Agent } from "../../model/agent.ts";
import { UUIDS } from "../shared/uuids.ts";
import { unwrap } from "./calls.ts";
import { assemble, compose } from "./compose.ts";
import { withoutThinking } from "./edit_record.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import {
  enclosing,
  folders,
  forkPath,
  identify,
  locate,
  newPath,
  project,
  resume,
  signOfUse,
  traces,
} from "./folders.ts";
import { changedHashes, resolve } from "./held.ts";
import { assistantOpener, demands, link, type Links } from "./link.ts";
import { listing, TRAFFIC } from "./listing.ts";
import { ownFiles, sideFiles, stepFiles } from "./own_files.ts";
import { parts } from "./parts.ts";
import { flatten, repairs } from "./repairs.ts";
import { manifest } from "./workspace.ts";
import { CopilotWriter } from "./write.ts";

export const copilot: Agent<Facts, Links> = {
  name: "copilot",
  label: "Copilot CLI",
  mark: "◎",
  store: {
    folders,
    locate,
    identify,
    project,
    traces,
    ids: UUIDS,
    forkPath,
    newPath,
    manifest,
    sideFiles,
    stepFiles,
    ownFiles,
  },
  format: {
    recognises,
    describe,
    parts,
    resolve,
    unwrap,
    learn,
    link,
    demands,
    answersCalls: true,
    assistantOpener,
    flatten,
    repairs,
    compose,
    withoutThinking,
    changedHashes,
    assemble,
    writer: (session, plan, fork) => new CopilotWriter(session, plan, fork),
    listing,
    traffic: TRAFFIC,
  },
  client: { enclosing, resume, switchTo: (_path, id) => [`/resume ${id}`], signOfUse, refusesInPlace: signOfUse },
};
