import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { withoutThinking } from "./edit_record.ts";
import { asSent, assistantOpener, demands, link, longestResultAt } from "./link.ts";
import { meter } from "./meter.ts";
import { parts, unwrap } from "./parts.ts";
import { flatten, repairs } from "./repairs.ts";
import { store } from "./store.ts";
import { OpenCodeWriter } from "./write.ts";

export const opencode: Agent<Facts> = {
  name: "opencode",
  label: "OpenCode",
  mark: "▣",
  store,
  format: {
    recognises,
    describe,
    parts,
    asSent,
    unwrap,
    learn,
    link,
    meter,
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
  client,
};
