import type { Listing } from "../../model/listing.ts";

const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;

export const listing: Listing = {
  labels: ["turn_context"],
  request,
  silent: /"type":"(?:event_msg|turn_context|world_state|token_usage_record|reasoning|\w+_(?:call|output))"/,
};

/** The editor extension and the app put the open tabs and the attached files first, under headings. */
function request(prompt: string): string {
  const heading = /^\s*[#<]/.test(prompt) ? REQUEST_HEADING.exec(prompt) : null;
  return heading ? prompt.slice(heading.index + heading[0].length).trim() : prompt;
}
