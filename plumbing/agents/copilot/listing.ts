import type { Listing } from "../../model/listing.ts";

// The client writes `type` first.
const NEVER_SAID = String.raw`tool\.|hook\.|model\.|permission\.|skill\.|system\.|session\.(?:usage|binary|shutdown)`;

export const TRAFFIC = new RegExp(String.raw`^\{"type":"(?:assistant\.|${NEVER_SAID})`);

export const listing: Listing = {
  labels: ["session.resume", "session.context_changed"],
  silent: new RegExp(String.raw`^\{"type":"(?:assistant\.turn_|${NEVER_SAID})`),
};
