import { readEntry } from "./entry.ts";
import { serveWork } from "./share_work.ts";

serveWork(() => readEntry);
