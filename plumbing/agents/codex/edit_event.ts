import type { Json } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import { isChanged, type Plan } from "../../model/plan.ts";
import { type CodexMessage, shownPart } from "./describe.ts";
import { prune } from "./edit_record.ts";
import type { CodexSession } from "./link.ts";
import { type CodexPart, parts } from "./parts.ts";

const OUTPUT_FIELDS = ["aggregated_output", "stdout", "formatted_output", "stderr"];

/** Makes an event repeat only what is left of `original`. */
export function editEvent(
  session: CodexSession,
  plan: Plan,
  { facts }: CodexMessage,
  payload: Json,
  original: CodexMessage,
): void {
  const shown = shownPart(payload), stub = plan.changes.get(original.index)?.blocks.get(0);
  if (facts.kind === "end") payload.last_agent_message = null;
  else if (facts.quotes && stub) stubOutput(shown, stub);
  else if (facts.shows === "prompt" || facts.shows === "answer") {
    removeFromMessage(shown, parts(readRecord(session, original)).filter((_, at) => isChanged(plan, original, at)));
  }
}

function stubOutput(shown: Json, stub: string): void {
  const [first, ...others] = OUTPUT_FIELDS.filter((field) => field in shown);
  shown[first] = stub;
  for (const field of others) shown[field] = "";
}

function removeFromMessage(shown: Json, gone: readonly CodexPart[]): void {
  prune(shown, new Set(gone.map(({ kind, text, node }) => kind === "image" ? node?.image_url : text)));
  // A legacy event has the texts joined.
  if (typeof shown.message === "string") {
    shown.message = gone.reduce((left, { text }) => left.replace(text, ""), shown.message);
  }
}
