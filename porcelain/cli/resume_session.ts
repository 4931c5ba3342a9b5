import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { Launch } from "../../plumbing/model/client.ts";
import { exists } from "../../plumbing/storage/paths.ts";
import { notify } from "../output/notify.ts";
import { print, writeErr } from "../output/print.ts";
import { enclosingAgent, resumingLines } from "./inside_client.ts";

export interface Resumable {
  readonly agent: Agent;
  readonly path: string;
  readonly id: string;
  readonly cwd?: string;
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
  const outer = enclosingAgent();
  if (outer) {
    launchOf(session);
    notify(
      `this runs inside ${outer.label}, so no client is started. \`pare resume --print\` gives the command for a shell.`,
    );
    if (explained) return;
    return json ? writeErr(`${resumingLines(session).join("\n")}\n`) : print(...resumingLines(session));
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
