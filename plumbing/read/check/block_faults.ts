import type { Block } from "../../model/block.ts";
import { placesOf } from "../../model/bodies.ts";
import { type Fault, faultAt, type FaultCode, type Severity } from "../../model/fault.ts";
import type { Place, Session } from "../../model/session.ts";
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

const MB = 2 ** 20;
const LONGEST_SIDE = 8000;
/** With more images than this in a request, the API takes none with a side over `MANY_IMAGES_SIDE`. */
const MANY_IMAGES = 20;
const MANY_IMAGES_SIDE = 2000;
const REQUEST_BYTES = 32 * MB;
/** A mended request leaves room for the system prompt, the tools and the next turns. */
const MENDED_BYTES = 30e6;
const BYTES_PER_TOKEN = 4;

/** How Bedrock and Google Cloud spell the names of models, and the ids of responses and calls. */
const CLOUD_MODEL = /anthropic\.claude|@\d{8}$/;
const CLOUD_ID = /^(?:(?:msg|toolu)_(?:bdrk|vrtx)|tooluse)_/;
/** The models up to 4.5, whose window is 200,000 tokens unless the counters show more. */
const SMALL_WINDOW_MODEL = /claude-3|(?:haiku|sonnet|opus)-4(?:[.-][015](?!\d)|[-@]\d{8}|$)/;

/** What the provider of a session takes. */
interface Limits {
  /** Of one image, as base64. */
  readonly bytes: number;
  readonly side: number;
  /** Images and pages in one request. */
  readonly count: number;
}

/** Those of the thread's images and PDFs that must go for the Messages API to take a request. Other APIs take more. */
function oversizedMedia(session: Session, media: readonly Place[], rules: Rules): Map<Place, Fault> {
  const faults = new Map<Place, Fault>();
  if (!media.length || rules.api !== "messages" || rules.strictness !== "error") return faults;
  const limits = limitsOf(session, media);
  for (const place of media) {
    const excess = excessOf(place.block, limits);
    if (excess) faults.set(place, faultAt(place, "oversized-image", "error", excess));
  }
  const staying = media.filter((place) => !faults.has(place) && place.block.flaw !== "bad-media");
  return new Map([...faults, ...overflow(session, staying, limits)]);
}

function limitsOf({ about: { model = "", usage = 0 }, thread }: Session, media: readonly Place[]): Limits {
  const latest = thread.findLast(({ role }) => role === "assistant");
  const ids = [latest?.response, ...latest?.blocks.map(({ callId }) => callId) ?? []];
  const isCloud = CLOUD_MODEL.test(model) || ids.some((id) => CLOUD_ID.test(id ?? ""));
  const isCrowded = media.filter(({ block }) => !block.pages).length > MANY_IMAGES;
  return {
    bytes: (isCloud ? 5 : 10) * MB,
    side: isCrowded ? MANY_IMAGES_SIDE : LONGEST_SIDE,
    count: SMALL_WINDOW_MODEL.test(model) && !model.endsWith("[1m]") && usage <= 200_000 ? 100 : 600,
  };
}

/** How one image or PDF is too large by itself, if it is. */
function excessOf({ pages, pixels, bytes = 0 }: Block, limits: Limits): string | undefined {
  if (pages) return pages > limits.count ? `the PDF has ${pages} pages, and the API takes ${limits.count}` : undefined;
  if (bytes > limits.bytes) {
    return `the image has ${(bytes / MB).toFixed(1)} MB, and the API takes ${limits.bytes / MB}`;
  }
  const side = Math.max(pixels?.width ?? 0, pixels?.height ?? 0);
  return side > limits.side ? `the image has a side of ${side} px, and the API takes ${limits.side} here` : undefined;
}

/** The oldest of `media`, as many as must go for the request to fit. */
function overflow({ thread }: Session, media: readonly Place[], limits: Limits): Map<Place, Fault> {
  const faults = new Map<Place, Fault>();
  let bytes = 0, count = 0;
  for (const { blocks } of thread) for (const { textTokens } of blocks) bytes += textTokens * BYTES_PER_TOKEN;
  for (const { block } of media) {
    bytes += block.bytes ?? 0;
    count += block.pages ?? 1;
  }
  if (bytes <= REQUEST_BYTES && count <= limits.count) return faults;
  const message = bytes > REQUEST_BYTES
    ? `it is among the oldest in a request of ${Math.round(bytes / MB)} MB, and the API takes 32`
    : `it is among the oldest of ${count} images and pages, and the API takes ${limits.count}`;
  // A small image makes little room, so it goes only if there are too many.
  const small = bytes / media.length / 10;
  for (const place of media) {
    const { bytes: size = 0, pages = 1 } = place.block;
    if (count <= limits.count && (bytes <= MENDED_BYTES || size < small)) continue;
    faults.set(place, faultAt(place, "oversized-request", "error", message));
    bytes -= size;
    count -= pages;
  }
  return faults;
}
