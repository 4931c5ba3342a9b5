import { serveWork } from "../find/listing/share_work.ts";
import { ledgerTask } from "./find_accounts.ts";

serveWork(ledgerTask);
