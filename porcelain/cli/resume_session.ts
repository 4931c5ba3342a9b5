import { agentNamed, AGENTS } from "../../plumbing/agents/mod.ts";
import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { PareError } from "../../plumbing/errors.ts";
import { isLocatable } from "../../plumbing/find/find_session.ts";
import type { Entry } from "../../plumbing/find/listing/entry.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { Launch } from "../../plumbing/model/client.ts";
import { dirname, exists, isSamePath } from "../../plumbing/storage/paths.ts";
import { notify } from "../output/notify.ts";
import { plainLine } from "../output/plain.ts";
import { printErr, printLines } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";

export interface Resumable {
  readonly agent: Agent;
  readonly path: string;
  readonly id: string;
  readonly cwd?: string;
}

export function resumableOfEntry(entry: Entry): Resumable {
  return { agent: agentNamed(entry.agent)!, path: entry.path, id: entry.session_id, cwd: entry.cwd ?? undefined };
}

export function launchOf({ agent, path, id }: Resumable): Launch {
  const launch = agent.client.resume(path, id);
  if (launch) return launch;
  // Such an agent resumes a file once it has imported it, which its note on forks says.
  const hint = agent.store.database?.importer ? agent.client.forkNote : "`pare read` prints a session.";
  throw new PareError("cannot-resume", `${agent.label} cannot resume ${path}`, hint);
}

/** How to resume a session in its folder. Throws if that folder is gone. */
export function checkResumable(session: Resumable): Launch {
  const launch = launchOf(session), { cwd } = session;
  if (cwd === undefined || exists(cwd)) return launch;
  throw new PareError(
    "folder-gone",
    `the session's folder is gone: ${cwd}`,
    `To resume it here instead: ${shellCommand(launch)}`,
  );
}

function environmentWith(changes: Launch["env"]): Record<string, string> {
  const variables = Object.entries({ ...Deno.env.toObject(), ...changes });
  return Object.fromEntries(variables.filter((variable): variable is [string, string] => variable[1] !== null));
}

/**
 * Runs the agent on a session, in the session's folder, until it ends. After JSON, its output goes to stderr. Inside a
 * client it starts nothing, and says how to go on unless that has been `explained`.
 */
export async function resumeSession(session: Resumable, { json = false, explained = false } = {}): Promise<void> {
  const outer = AGENTS.find(runsInside);
  if (outer) {
    launchOf(session);
    notify(
      `this runs inside ${outer.label}, so no client is started. \`pare resume --print\` gives the command for a shell.`,
    );
    if (explained) return;
    return json ? printErr(resumingLines(session)) : printLines(resumingLines(session));
  }
  const { argv: [program, ...args], env } = checkResumable(session), { cwd } = session;
  // `Deno.Command` cannot join a child's stdout to stderr.
  const { spawn } = await import("node:child_process");
  // Ctrl-C is for the agent.
  Deno.addSignalListener("SIGINT", () => {});
  try {
    const child = spawn(program, args, { cwd, env: environmentWith(env), stdio: [0, json ? 2 : 1, 2] });
    const status = await new Promise((resolve, reject) => child.on("exit", resolve).on("error", reject));
    Deno.exitCode = status === 0 ? 0 : 1;
  } catch (error) {
    if ((error as { code?: string }).code !== "ENOENT") throw error;
    throw new PareError("no-client", `cannot start ${session.agent.label}: \`${program}\` is not on the PATH`);
  }
}

/** Whether this command runs inside the client of that agent. */
function runsInside({ client }: Agent): boolean {
  return client.enclosing() !== undefined || (client.encloses?.() ?? false);
}

/** How a person goes on in a session: in the client that they are in if that can, and else from a shell. */
export function resumingLines({ agent, path, id, cwd }: Resumable): string[] {
  const launch = agent.client.resume(path, id), enclosing = agent.client.enclosing() ?? "";
  if (!launch) return [];
  const isInReach = runsInside(agent) && (isLocatable({ agent, path }) || dirname(enclosing) === dirname(path));
  const [typed, ...others] = isInReach ? agent.client.switchTo?.(path, id) ?? [] : [];
  if (typed) {
    return [
      `To go on in it, type this in ${agent.label}:`,
      `  ${bold(plainLine(typed))}`,
      ...others.map((other) => dim(`  ${other}`)),
    ];
  }
  const isHere = cwd === undefined || isSamePath(cwd, Deno.cwd());
  return ["Resume it with:", `  ${bold(shellCommand(launch, isHere ? undefined : cwd))}`];
}
