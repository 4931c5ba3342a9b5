// trim.ts SESSION: prints the milliseconds that the library's stages take to read a session and write its trimmed fork.
import { pickStale } from "../../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { relink } from "../../../plumbing/plan/relink.ts";
import { readSession } from "../../../plumbing/read/read_session.ts";
import { writeFork } from "../../../plumbing/write/write_fork.ts";

const started = performance.now();
const session = await readSession(Deno.args[0]);
await writeFork(session, relink(session, pairClosure(session, pickStale(session))));
console.log(performance.now() - started);
