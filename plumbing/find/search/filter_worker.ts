import { serveWork } from "../listing/share_work.ts";
import { passesFilters } from "./filter_by_work.ts";

serveWork(passesFilters);
