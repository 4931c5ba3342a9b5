import { PareError } from "../errors.ts";
import type { Agent } from "../model/agent.ts";
import type { Message, Session } from "../model/session.ts";
import type { Importer, StoredSession } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { AtomicFile } from "../storage/atomic_file.ts";
import { join } from "../storage/paths.ts";
import { makeStateFolder } from "../storage/state_folder.ts";

/**
 * Has the agent's client add a session to its database, from a file that `fill` writes. A client may report success
 * after it took only a part, so the session is read back. Unless it is whole, the client is made to remove it.
 */
export async function importSession(
  agent: Agent,
  stored: StoredSession,
  fill: (file: AtomicFile) => Promise<void>,
): Promise<void> {
  const importer = importerOf(agent);
  checkUnused(agent, stored);
  using file = new AtomicFile(join(makeStateFolder(), stored.id), 0o600);
  await fill(file);
  file.sync();
  const written = await readSession({ agent, path: file.temporaryPath });
  try {
    await importer.add(stored, written);
    checkSame(written, await readSession({ agent, ...stored }));
  } catch (error) {
    if (importer.has(stored)) await removeAfter(error as Error, agent, stored);
    throw error;
  }
}

/** Throws if the agent's database has a session with this id. */
export function checkUnused(agent: Agent, stored: StoredSession): void {
  if (!importerOf(agent).has(stored)) return;
  throw new PareError("file-exists", `${agent.label} already has a session ${stored.id}`, "Choose another id.");
}

function checkSame(written: Session, imported: Session): void {
  const contentOf = (message: Message | undefined): string =>
    message ? [message.id, message.live, ...message.blocks.map(({ digest }) => digest)].join() : "";
  const differing = written.messages.find((message) =>
    contentOf(message) !== contentOf(imported.messages[message.index])
  );
  if (!differing) return;
  const cause = `${written.agent.label} did not import the whole session: @${differing.index} differs`;
  throw new PareError("import-failed", cause, "What it took was removed again.");
}

async function removeAfter(failure: Error, agent: Agent, stored: StoredSession): Promise<void> {
  try {
    await importerOf(agent).remove(stored);
  } catch (error) {
    const hint = `A part of ${stored.id} remains. Delete it in ${agent.label}: ${(error as Error).message}`;
    throw new PareError("import-failed", failure.message, hint);
  }
}

function importerOf({ store }: Agent): Importer {
  return store.database!.importer!;
}
