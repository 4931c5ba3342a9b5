import type { Block } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import { type Fault, faultAt, type FaultCode, type Severity } from "../../model/fault.ts";
import type { Place, Session } from "../../model/session.ts";
import type { Rules } from "./rules.ts";

/** With more images than this in a request, the Messages API takes none with a side over `MANY_IMAGES_SIDE`. */
const MANY_IMAGES = 20;
const MANY_IMAGES_SIDE = 2000;
const MOST_IMAGES = 600;
const REQUEST_BYTES = 32 * 2 ** 20;
/** A mended request leaves room for the system prompt, the tools and the next turns. */
const MENDED_BYTES = 30e6;
const BYTES_PER_TOKEN = 4;

const FLAWS: Partial<Record<FaultCode, string>> = {
  "empty-content": "it has no text",
  "empty-error": "the result is empty where the API wants text",
  "lone-surrogate": "its text has half of a character",
  "bad-signature": "the thinking has no whole signature",
  "oversized-image": "it is larger than the API takes",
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
  const media = places.filter(({ block }) => block.kind === "image");
  const limitsMedia = rules.api === "messages" && rules.strictness === "error", faults: Fault[] = [];
  const crowded = media.filter(({ block }) => !block.pages).length > MANY_IMAGES, stubbed = new Set<Place>();
  for (const place of places) {
    const { pixels, flaw } = place.block;
    const tooWide = limitsMedia && crowded && pixels && Math.max(pixels.width, pixels.height) > MANY_IMAGES_SIDE;
    const code = tooWide ? "oversized-image" : flaw;
    if (!code || (code === "oversized-image" && !limitsMedia) || (code === "wrong-media-type" && !rules.demands)) {
      continue;
    }
    if (code === "oversized-image" || code === "bad-media") stubbed.add(place);
    faults.push(faultAt(place, code, severityOf(code, place.block, rules), FLAWS[code] ?? code));
  }
  return limitsMedia ? faults.concat(overflow(session, media.filter((place) => !stubbed.has(place)))) : faults;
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
      return strictness;
    case "unparsed-arguments":
    case "unknown-field":
    case "unknown-block":
      return "warning";
    default:
      return "error";
  }
}

/** The oldest of `media`, as many as must go for the request to fit. */
function overflow({ thread }: Session, media: readonly Place[]): Fault[] {
  let bytes = 0, count = media.length;
  for (const { blocks } of thread) for (const { textTokens } of blocks) bytes += textTokens * BYTES_PER_TOKEN;
  for (const { block } of media) bytes += block.bytes ?? 0;
  if (bytes <= REQUEST_BYTES && count <= MOST_IMAGES) return [];
  const message = bytes > REQUEST_BYTES
    ? `it is among the oldest in a request of ${Math.round(bytes / 2 ** 20)} MB, and the API takes 32`
    : `it is among the oldest of ${count} images, and the API takes ${MOST_IMAGES}`;
  const faults: Fault[] = [], small = bytes / count / 10;
  // A small image makes little room, so it goes only if there are too many.
  for (const place of media) {
    const size = place.block.bytes ?? 0;
    if (count <= MOST_IMAGES && (bytes <= MENDED_BYTES || size < small)) continue;
    faults.push(faultAt(place, "oversized-request", "error", message));
    bytes -= size;
    count--;
  }
  return faults;
}
