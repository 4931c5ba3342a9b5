import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { Listing } from "../../model/listing.ts";
import type { About } from "../../model/session.ts";
import { learnOrigin } from "../shared/origin.ts";
import { kindOf } from "./kinds.ts";

// The client writes `type` first.
const NEVER_SAID = String.raw`tool\.|hook\.|model\.|permission\.|skill\.|system\.|session\.(?:usage|binary|shutdown)`;

export const listing: Listing = {
  labels: ["session.resume", "session.context_changed"],
  traffic: new RegExp(String.raw`^\{"type":"(?:assistant\.|${NEVER_SAID})`),
  silent: new RegExp(String.raw`^\{"type":"(?:assistant\.turn_|${NEVER_SAID})`),
};

/** The client estimates a session's size from its content, so the usage counters are of no concern. */
export function learn(record: Json, about: About): void {
  const data = asObject(record.data);
  if (record.type === "session.resume") learnPlace(asObject(data.context), about);
  switch (kindOf(record)) {
    case "header": {
      const context = asObject(data.context), pare = asObject(data.pare);
      about.recordedId ??= asString(data.sessionId);
      about.cwd ??= asString(context.cwd);
      learnPlace(context, about);
      learnOrigin(pare, about);
      about.title ??= asString(pare.title);
      about.model ??= asString(data.selectedModel);
      return;
    }
    case "setting":
      if (record.type === "session.context_changed") learnPlace(data, about);
      about.model = asString(data.newModel) ?? about.model;
      return;
    case "response":
      about.model = asString(data.model) ?? about.model;
  }
}

function learnPlace({ cwd, branch }: Json, about: About): void {
  about.lastCwd = asString(cwd) ?? about.lastCwd;
  about.branch ??= asString(branch);
}
