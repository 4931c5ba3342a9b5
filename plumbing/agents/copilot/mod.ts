import type { Agent } from "../../model/agent.ts";
import { unwrap } from "./calls.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, recognises } from "./describe.ts";
import { withoutThinking } from "./edit_record.ts";
import { learn, listing } from "./learn.ts";
import { demands, link, type Links } from "./link.ts";
import { meter } from "./meter.ts";
import { asSent, parts } from "./parts.ts";
import { flatten, repairs } from "./repairs.ts";
import { changedHashes, resolve } from "./resolve.ts";
import { store } from "./store.ts";
import { CopilotWriter } from "./write.ts";

export const copilot: Agent<Facts, Links> = {
  name: "copilot",
  label: "Copilot CLI",
  mark: "◎",
  store,
  format: {
    recognises,
    describe,
    parts,
    asSent,
    resolve,
    unwrap,
    learn,
    link,
    meter,
    demands,
    answersCalls: true,
    speaks: ({ blocks }) => blocks.length > 0,
    flatten,
    repairs,
    compose,
    withoutThinking,
    changedHashes,
    assemble,
    writer: (session, plan, fork) => new CopilotWriter(session, plan, fork),
    listing,
  },
  client,
};
