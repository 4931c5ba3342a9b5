import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, isSpeaker, recognises } from "./describe.ts";
import { withoutThinking } from "./edit_record.ts";
import { ENVELOPE } from "./envelope.ts";
import { extension } from "./extension.ts";
import { forgetter } from "./forget.ts";
import { learn, listing } from "./learn.ts";
import { link, type Links } from "./link.ts";
import { meter } from "./meter.ts";
import { asSent, parts } from "./parts.ts";
import { relinks } from "./relinks.ts";
import { flatten, repairs } from "./repairs.ts";
import { store } from "./store.ts";
import { unwrap } from "./wrappers.ts";
import { ClaudeWriter } from "./write.ts";

export const claude: Agent<Facts, Links> = {
  name: "claude",
  label: "Claude Code",
  mark: "✻",
  store,
  format: {
    recognises,
    describe,
    parts,
    asSent,
    unwrap,
    learn,
    listing,
    link,
    meter,
    demands: () => ({ api: "messages", callId: /^[\w-]+$/, result: "before-response", skipsRepeats: true }),
    speaks: isSpeaker,
    flatten,
    repairs,
    relinks,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new ClaudeWriter(session, plan, fork),
    envelope: ENVELOPE,
    forgetter,
  },
  client,
  extension,
};
