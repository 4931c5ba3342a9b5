import { entryReader } from "./entry.ts";
import { serveWork } from "./share_work.ts";

serveWork(entryReader);
