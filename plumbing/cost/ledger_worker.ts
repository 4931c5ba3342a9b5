import { serveWork } from "../find/listing/share_work.ts";
import { ledgerOf } from "./read_ledger.ts";

serveWork(ledgerOf);
