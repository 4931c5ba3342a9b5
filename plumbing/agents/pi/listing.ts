import type { Listing } from "../../model/listing.ts";
import { withoutWrappers } from "../shared/wrapped_text.ts";

export const listing: Listing = {
  labels: ["session_info"],
  // `pi @FILE REQUEST` puts each file before the request.
  request: (prompt) => withoutWrappers(prompt, (tag) => tag === "file"),
  silent: /"role":"(?:toolResult|bashExecution|system)"/,
};
