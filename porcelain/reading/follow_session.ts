import { PareError } from "../../plumbing/errors.ts";
import { stampFile } from "../../plumbing/find/listing/stamp_files.ts";
import type { Session, SessionFile } from "../../plumbing/model/session.ts";
import { readSession } from "../../plumbing/read/read_session.ts";

const POLL_MS = 250;

/** The session, read again at once and then whenever its file changes, until `signal` aborts. */
export async function* followSession(file: SessionFile, signal?: AbortSignal): AsyncGenerator<Session> {
  for (let seen = ""; !signal?.aborted;) {
    const began = performance.now(), { modified, size } = stampFile(file);
    try {
      if (seen !== `${modified} ${size}`) yield await readSession(file);
      seen = `${modified} ${size}`;
    } catch (error) {
      if (!(error instanceof PareError && ["source-changed", "empty-session"].includes(error.code))) throw error;
    }
    // A large session is read less often, so that following it does not take a whole core.
    await new Promise((resolve) => setTimeout(resolve, POLL_MS + 3 * (performance.now() - began)));
  }
}
