import type { Block } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import { type Fault, faultAt, type FaultCode, type Severity } from "../../model/fault.ts";
import type { Session } from "../../model/session.ts";
import { oversizedMedia } from "./oversized_media.ts";
import type { Rules } from "./rules.ts";

const FLAWS: Partial<Record<FaultCode, string>> = {
  "empty-content": "it has no text",
  "empty-error": "the result is empty where the API wants text",
  "lone-surrogate": "its text has half of a character",
  "bad-signature": "the thinking has no whole signature",
  "scrubbed-thinking": "its encrypted text was replaced, as by a tool that removes secrets",
  "oversized-call": "the call's arguments are longer than the 1 MiB that the API takes",
  "bad-content": "its content is a bare text, where the client wants a list",
  "bad-media": "its bytes are not a whole image or PDF of a kind that the API takes",
  "wrong-media-type": "its bytes are not of the type that it declares",
  "bad-arguments": "the call's arguments are not an object that the API takes",
  "unparsed-arguments": "the call's arguments are not JSON",
  "bad-item-id": "its id is not one that the API gives to such an item",
  "server-tool": "it is a call of another provider's own tool",
  "unknown-field": "it has a field that the API is not known to take",
  "unknown-block": "it is of a type that the API is not known to take",
};

/** What is wrong with single blocks of the thread, and with the size of all of them. */
export function blockFaults(session: Session, rules: Rules): Fault[] {
  const isSuspect = ({ kind, flaw }: Block): boolean => kind === "image" || flaw !== undefined;
  const places = placesOf(session.thread.filter(({ blocks }) => blocks.some(isSuspect)));
  const oversized = oversizedMedia(session, places.filter(({ block }) => block.kind === "image"), rules);
  const flawed = places.flatMap((place) => {
    const { flaw } = place.block;
    if (!flaw || oversized.has(place) || !applies(flaw, rules)) return [];
    return faultAt(place, flaw, severityOf(flaw, place.block, rules), FLAWS[flaw] ?? flaw);
  });
  return [...flawed, ...oversized.values()];
}

function applies(flaw: FaultCode, { api, demands }: Rules): boolean {
  if (flaw === "oversized-call") return api === "responses";
  return flaw !== "wrong-media-type" || demands !== undefined;
}

function severityOf(code: FaultCode, { kind }: Block, { api, strictness }: Rules): Severity {
  switch (code) {
    case "empty-content":
      // Models do answer with blank text, and the clients leave that out.
      return kind === "answer" ? "warning" : "error";
    case "wrong-media-type":
      return api === "messages" ? strictness : "warning";
    case "bad-signature":
    case "bad-item-id":
    case "server-tool":
    case "oversized-call":
      return strictness;
    case "unparsed-arguments":
    case "scrubbed-thinking":
    case "unknown-field":
    case "unknown-block":
      return "warning";
    default:
      return "error";
  }
}
