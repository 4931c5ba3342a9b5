import { serveWork } from "../listing/share_work.ts";
import { matchFinder } from "./find_matches.ts";

serveWork(matchFinder);
