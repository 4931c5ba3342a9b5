import type { Agent } from "../../model/agent.ts";
import { digestOf } from "../../model/text.ts";
import { exists, join } from "../../storage/paths.ts";
import { knownHome, stateFolder } from "../../storage/user_folders.ts";

/** Where `setup` puts an agent's extension. Each of the agent's settings folders has an installation of its own. */
export function extensionFolder({ name, extension }: Agent): string {
  const profile = (digestOf(extension?.settingsFile() ?? "") >>> 0).toString(16);
  return join(stateFolder(), "extensions", `${name}-${profile}`, "pare");
}

/** Whether the agent's model has pare's recall tool on this machine. */
export function hasRecallTool(agent: Agent): boolean {
  const hasHome = knownHome() !== undefined;
  return hasHome && agent.extension?.hasRecallTool === true && exists(extensionFolder(agent));
}
