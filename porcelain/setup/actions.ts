import type { Obstacle } from "../../plumbing/model/extension.ts";
import type { Installation } from "./installation.ts";

/** How things stand with one agent. `setup --json` prints these. */
export interface Status {
  readonly agent: string;
  /** `pending` waits for a step of the user's in the client, and `outdated` works with files of another pare. */
  readonly state: "working" | "pending" | "outdated" | "absent" | "failed";
  readonly message: string;
  readonly hints: readonly string[];
}

function status({ agent }: Installation, state: Status["state"], message: string, ...hints: string[]): Status {
  return { agent: agent.name, state, message, hints: hints.filter(Boolean) };
}

export async function statusOf(installation: Installation): Promise<Status> {
  const again = `Run \`pare setup ${installation.agent.name}\`.`;
  if (!installation.isInstalled) return status(installation, "absent", "not installed", again);
  if (!installation.hasClient) {
    return status(installation, "failed", `\`${installation.extension.program}\` is not on the PATH`);
  }
  const obstacle = await orFailedTrial(installation, await installation.check());
  if (obstacle) return installedBut(installation, obstacle);
  return installation.isCurrent
    ? status(installation, "working", "installed and working")
    : status(installation, "outdated", "working, with the extension of another version or copy of pare", again);
}

/** A first installation that does not work is taken out again, so that no log calls a tool that is not there. */
export async function install(installation: Installation): Promise<Status> {
  const isNew = !installation.isInstalled;
  const obstacle = await installation.install().then(() => installation.check()).catch(refusal);
  if (!obstacle || obstacle.pending) {
    // A mistake in pare's settings is the user's to mend, and no reason to take the extension out.
    const left = await orFailedTrial(installation, obstacle);
    if (left) return installedBut(installation, left);
    return status(installation, "working", "installed and working", "It applies from the next start.");
  }
  if (isNew) await installation.remove().catch(refusal);
  const hints = [obstacle.hint, "Until then, trim into a fork:", ...installation.extension.otherwise];
  return status(installation, "failed", `${isNew ? "not installed" : "not working"}: ${obstacle.cause}`, ...hints);
}

export async function remove(installation: Installation): Promise<Status> {
  const obstacle = await installation.remove().catch(refusal);
  return obstacle
    ? status(installation, "failed", `not removed: ${obstacle.cause}`)
    : status(installation, "absent", "removed");
}

/** What the client's check found, unless it passed and a trial compaction then fails. */
async function orFailedTrial(installation: Installation, found?: Obstacle): Promise<Obstacle | undefined> {
  if (found && !found.pending) return found;
  return await installation.tryCompaction() ?? found;
}

function installedBut(installation: Installation, { pending, cause, hint }: Obstacle): Status {
  return status(installation, pending ? "pending" : "failed", `installed, but ${cause}`, hint);
}

/** One agent's failure does not keep the others from being set up. */
function refusal(error: unknown): Obstacle {
  return { cause: error instanceof Error ? error.message : String(error), hint: "" };
}
