import { freshEntry } from "./entry.ts";
import { serveWork } from "./share_work.ts";

serveWork(freshEntry);
