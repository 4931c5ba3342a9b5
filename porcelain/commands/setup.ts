import { AGENTS } from "../../plumbing/agents/mod.ts";
import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Obstacle } from "../../plumbing/model/extension.ts";
import { loadSettings } from "../../plumbing/settings/load_settings.ts";
import { requireYes } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { plainLine } from "../output/plain.ts";
import { print, printErr, printJson } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";
import { type Action, Installation } from "../setup/installation.ts";

export default command({
  args: "[AGENT...]",
  description:
    "Installs pare into the agents that are on the PATH, or into those named: claude, pi, opencode, codex.\n" +
    "A compaction then keeps pare's record beside the agent's own summary, and Claude Code and Pi also compact when it\n" +
    "pays. It says what will happen in each agent, and asks first.",
  examples: ["pare setup", "pare setup claude --yes", "pare setup --status", "pare setup --remove"],
  flags: {
    yes: switchFlag("Do not ask", "y"),
    status: switchFlag("Start each agent without a prompt, and try a compaction with the settings of this folder"),
    remove: switchFlag("Take pare out of the agents again"),
    json: jsonFlag,
  },
  async run(flags, names): Promise<void> {
    if (flags.status && flags.remove) throw usageError("--status and --remove cannot be combined");
    const chosen = choose(names, flags);
    if (!flags.status && chosen.length) {
      printErr(chosen.flatMap((installation) => planLines(installation, flags.remove ? "removing" : "installing")));
      if (!flags.remove) printErr(await settingsLines());
      if (!flags.yes) requireYes(flags.remove ? "Remove?" : "Install?");
    }
    const act = flags.status ? statusOf : flags.remove ? remove : install, statuses: Status[] = [];
    for (const installation of chosen) {
      statuses.push(await act(installation));
      if (!flags.json) print(...statusLines(installation, statuses.at(-1)!));
    }
    if (flags.json) printJson(statuses);
    else if (!chosen.length) print("pare is installed in no agent.");
    if (statuses.some(({ state }) => state === "failed")) Deno.exitCode = 1;
  },
});

function choose(names: readonly string[], flags: { status: boolean; remove: boolean }): Installation[] {
  const all = AGENTS.flatMap((agent) => agent.extension ? new Installation(agent, agent.extension) : []);
  const known = all.map(({ agent }) => agent.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw usageError(`pare cannot be set up in "${unknown}"`, `Choose from: ${known.join(", ")}`);
  }
  const wanted = all.filter(({ agent }) => !names.length || names.includes(agent.name));
  if (flags.remove) return wanted.filter(({ isInstalled }) => isInstalled);
  if (flags.status) return wanted.filter(({ isInstalled, hasClient }) => names.length || isInstalled || hasClient);
  const found = wanted.filter(({ hasClient }) => hasClient), missing = wanted.filter(({ hasClient }) => !hasClient);
  if (found.length && !(names.length && missing.length)) return found;
  const programs = missing.map(({ agent }) => `\`${agent.name}\``).join(", ");
  throw new PareError("no-client", `not on the PATH: ${programs}`, "Nothing was installed.");
}

function planLines(installation: Installation, action: Action): string[] {
  const { agent, extension, folder } = installation, installs = action === "installing";
  const rest = extension.loader ? `and ${extension.settingsFile()}` : installs ? "and runs:" : "after running:";
  return [
    bold(agent.label),
    ...installs ? extension.gives.map((line) => `  ${line}`) : [],
    dim(`  ${installs ? "Writes" : "Deletes"} ${plainLine(`${folder}, ${rest}`)}`),
    ...installation.commands(action).map((argv) => dim(`    ${shellCommand({ argv })}`)),
    "",
  ];
}

/** Where the user's settings make things go otherwise than the agents' lines say. */
async function settingsLines(): Promise<string[]> {
  // The check after installing reports a mistake in them.
  const { compact } = await loadSettings().catch(() => undefined) ?? {}, lines: string[] = [];
  if (compact?.when === "full") lines.push('Your "compact.when" is "full", so pare starts no compaction.');
  if (compact?.summary === false) {
    lines.push('Your "compact.summary" is false, so in Claude Code and Pi the record stands alone wherever it fits.');
  }
  return lines;
}

function statusLines({ agent }: Installation, { message, hints }: Status): string[] {
  return [`${bold(agent.label)}: ${plainLine(message)}`, ...hints.map((hint) => `  ${plainLine(hint)}`)];
}

/** How things stand with one agent. `setup --json` prints these. */
interface Status {
  readonly agent: string;
  /** `pending` waits for a step of the user's in the client, and `outdated` works with files of another pare. */
  readonly state: "working" | "pending" | "outdated" | "absent" | "failed";
  readonly message: string;
  readonly hints: readonly string[];
}

function status({ agent }: Installation, state: Status["state"], message: string, ...hints: string[]): Status {
  return { agent: agent.name, state, message, hints: hints.filter(Boolean) };
}

async function statusOf(installation: Installation): Promise<Status> {
  const again = `Run \`pare setup ${installation.agent.name}\`.`;
  if (!installation.isInstalled) return status(installation, "absent", "not installed", again);
  if (!installation.hasClient) {
    return status(installation, "failed", `\`${installation.agent.name}\` is not on the PATH`);
  }
  const obstacle = await orFailedTrial(installation, await installation.check());
  if (obstacle) return installedBut(installation, obstacle);
  return installation.isCurrent
    ? status(installation, "working", "installed and working")
    : status(installation, "outdated", "working, with the extension of another version or copy of pare", again);
}

/** A first installation that does not work is taken out again, so that no log calls a tool that is not there. */
async function install(installation: Installation): Promise<Status> {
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

async function remove(installation: Installation): Promise<Status> {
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
