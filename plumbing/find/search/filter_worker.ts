import { serveWork } from "../listing/share_work.ts";
import { workTest } from "./filter_by_work.ts";

serveWork(workTest);
