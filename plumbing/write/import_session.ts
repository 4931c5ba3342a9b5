import { PareError } from "../errors.ts";
import type { Message, Session } from "../model/session.ts";
import type { Importer } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import type { Destination } from "./destination.ts";

/**
 * Has the agent's client add the session in the file at `path` to its database. A client may report success after it took
 * only a part, so the session is read back. Unless it is whole, the client is made to remove it.
 */
export async function importSession(stored: Destination, path: string): Promise<void> {
  const importer = importerOf(stored);
  const written = await readSession({ agent: stored.agent, path });
  try {
    await importer.add(stored, written);
    checkSame(written, await readSession(stored));
  } catch (error) {
    if (importer.has(stored)) await removeAfter(error as Error, stored);
    throw error;
  }
}

/** Throws if the agent's database has a session with this id. */
export function checkUnused(stored: Destination): void {
  if (!importerOf(stored).has(stored)) return;
  throw new PareError("file-exists", `${stored.agent.label} already has a session ${stored.id}`, "Choose another id.");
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

async function removeAfter(failure: Error, stored: Destination): Promise<void> {
  try {
    await importerOf(stored).remove(stored);
  } catch (error) {
    const hint = `A part of ${stored.id} remains. Delete it in ${stored.agent.label}: ${(error as Error).message}`;
    throw new PareError("import-failed", failure.message, hint);
  }
}

function importerOf({ agent }: Destination): Importer {
  return agent.store.database!.importer!;
}
