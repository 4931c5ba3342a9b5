import { serveWork } from "../find/listing/share_work.ts";
import { ledgerOf } from "./find_accounts.ts";

serveWork(ledgerOf);
