import { serveWork } from "../listing/share_work.ts";
import { findMatches } from "./find_matches.ts";

serveWork(findMatches);
