import { PareError } from "../errors.ts";
import type { Agent } from "../model/agent.ts";
import type { Message, Session } from "../model/session.ts";
import type { Address } from "../model/store.ts";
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
  address: Address,
  fill: (file: AtomicFile) => Promise<void>,
): Promise<void> {
  const database = agent.store.database!;
  checkUnused(agent, address);
  using file = new AtomicFile(join(makeStateFolder(), address.id), 0o600);
  await fill(file);
  file.sync();
  const written = await readSession({ agent, path: file.temporaryPath });
  try {
    await database.add(address, written);
    checkSame(written, await readSession({ agent, ...address }));
  } catch (error) {
    if (database.has(address)) await removeAfter(error as Error, agent, address);
    throw error;
  }
}

/** Throws if the agent's database has a session with this id. */
export function checkUnused({ store, label }: Agent, address: Address): void {
  if (!store.database!.has(address)) return;
  throw new PareError("file-exists", `${label} already has a session ${address.id}`, "Choose another id.");
}

function checkSame(written: Session, imported: Session): void {
  const contentOf = (message: Message | undefined): string =>
    message ? [message.id, message.live, ...message.blocks.map(({ digest }) => digest)].join() : "";
  const differing = written.messages.find((message) =>
    contentOf(message) !== contentOf(imported.messages[message.index])
  );
  if (!differing) return;
  const cause = `${written.agent.label} did not import the whole session: message ${differing.index} differs`;
  throw new PareError("import-failed", cause, "What it took was removed again.");
}

async function removeAfter(failure: Error, { store, label }: Agent, address: Address): Promise<void> {
  try {
    await store.database!.remove(address);
  } catch (error) {
    const hint = `A part of ${address.id} remains. Delete it in ${label}: ${(error as Error).message}`;
    throw new PareError("import-failed", failure.message, hint);
  }
}
