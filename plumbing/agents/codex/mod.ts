import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, recognises } from "./describe.ts";
import { extension } from "./extension.ts";
import { flatten, forgetter } from "./flatten.ts";
import { learn, listing } from "./learn.ts";
import { link, type Links } from "./link.ts";
import { meter } from "./meter.ts";
import { parts } from "./parts.ts";
import { repairs } from "./repairs.ts";
import { showsApplied, unwrap } from "./results.ts";
import { store } from "./store.ts";
import { CodexWriter } from "./write.ts";

export const codex: Agent<Facts, Links> = {
  name: "codex",
  label: "Codex",
  mark: "◆",
  store,
  format: {
    recognises,
    describe,
    parts,
    unwrap,
    showsApplied,
    learn,
    listing,
    link,
    meter,
    demands: () => ({ api: "responses", callId: /^.{1,64}$/s, result: "after-call" }),
    answersCalls: true,
    // For some models Codex takes the middle out at 12,000 bytes, and for others at 48,000.
    longestResult: 11_900,
    flatten,
    repairs,
    compose,
    assemble,
    writer: (session, plan, fork) => new CodexWriter(session, plan, fork),
    forgetter,
  },
  client,
  extension,
};
