import type { Listing } from "../../model/listing.ts";
import { withoutWrappers } from "../shared/wrapped_text.ts";

export const listing: Listing = {
  labels: { types: ["session_info"], pattern: /"type": ?"(session_info)"/, longest: 1000 },
  // `pi @FILE REQUEST` puts each file before the request.
  request: (prompt) => withoutWrappers(prompt, (tag) => tag === "file"),
  silent: /"role":"(?:toolResult|bashExecution|system)"/,
};
