import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { withoutThinking } from "./edit_record.ts";
import { extension } from "./extension.ts";
import { asSent, demands, link, longestResultAt } from "./link.ts";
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
    // 1.x opens a compacted conversation with a question of its own, and 2.x with the summary as the user's text.
    speaks: ({ blocks, facts }) => blocks.length > 0 || facts.kind === "compaction",
    demands,
    flatten,
    repairs,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new OpenCodeWriter(session, plan, fork),
  },
  client,
  extension,
};
