import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { assemble, compose } from "./compose.ts";
import { describe, type Facts, recognises } from "./describe.ts";
import { withoutThinking } from "./edit_record.ts";
import { extension } from "./extension.ts";
import { PiForgetter } from "./forget.ts";
import { learn, listing } from "./learn.ts";
import { demands, link, type Links } from "./link.ts";
import { meter } from "./meter.ts";
import { parts, unwrap } from "./parts.ts";
import { relinks } from "./relinks.ts";
import { flatten, repairs } from "./repairs.ts";
import { store } from "./store.ts";
import { PiWriter } from "./write.ts";

export const pi: Agent<Facts, Links> = {
  name: "pi",
  label: "Pi",
  mark: "π",
  store,
  format: {
    recognises,
    describe,
    parts,
    unwrap,
    learn,
    listing,
    link,
    meter,
    demands,
    answersCalls: true,
    speaks: ({ blocks }) => blocks.length > 0,
    flatten,
    repairs,
    relinks,
    compose,
    assemble,
    withoutThinking,
    writer: (session, plan, fork) => new PiWriter(session, plan, fork),
    forgetter: () => new PiForgetter(),
  },
  client,
  extension,
};
