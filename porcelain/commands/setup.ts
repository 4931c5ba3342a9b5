import { AGENTS } from "../../plumbing/agents/mod.ts";
import { PareError } from "../../plumbing/errors.ts";
import { loadSettings } from "../../plumbing/settings/load_settings.ts";
import { requireYes } from "../cli/ask.ts";
import { command, jsonFlag, switchFlag, usageError } from "../cli/command.ts";
import { plainLine } from "../output/plain.ts";
import { print, printJson, writeErr } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";
import { install, remove, type Status, statusOf } from "../setup/actions.ts";
import { Installation } from "../setup/installation.ts";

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
      const plan = chosen.flatMap(flags.remove ? removalLines : installationLines);
      if (!flags.remove) plan.push(...await settingsLines());
      writeErr(plan.map((line) => `${line}\n`).join(""));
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
  const all = AGENTS.flatMap((agent) => agent.client.extension ? new Installation(agent, agent.client.extension) : []);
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
  const programs = missing.map(({ extension }) => `\`${extension.program}\``).join(", ");
  throw new PareError("no-client", `not on the PATH: ${programs}`, "Nothing was installed.");
}

function installationLines(installation: Installation): string[] {
  const { agent, extension, folder } = installation;
  return [
    bold(agent.label),
    ...extension.gives.map((line) => `  ${line}`),
    dim(`  Writes ${plainLine(folder)}, and ${extension.loader ? plainLine(extension.settingsFile()) : "runs:"}`),
    ...installation.commands("installing").map((line) => dim(`    ${line}`)),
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

function removalLines(installation: Installation): string[] {
  const { agent, extension, folder } = installation;
  const also = extension.loader ? `and ${plainLine(extension.settingsFile())}` : "after running:";
  return [
    bold(agent.label),
    dim(`  Deletes ${plainLine(folder)}, ${also}`),
    ...installation.commands("removing").map((line) => dim(`    ${line}`)),
    "",
  ];
}

function statusLines({ agent }: Installation, { message, hints }: Status): string[] {
  return [`${bold(agent.label)}: ${plainLine(message)}`, ...hints.map((hint) => `  ${plainLine(hint)}`)];
}
