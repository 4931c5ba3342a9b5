import { AGENTS } from "../../plumbing/agents/mod.ts";
import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { isLocatable } from "../../plumbing/find/find_session.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { Launch } from "../../plumbing/model/client.ts";
import { dirname, isSamePath } from "../../plumbing/storage/paths.ts";
import { plainLine } from "../output/plain.ts";
import { bold, dim } from "../output/style.ts";
import type { Resumable } from "./resume_session.ts";

/** The agent whose client this command runs inside, if any. */
export function enclosingAgent(): Agent | undefined {
  return AGENTS.find(isInside);
}

function isInside({ client }: Agent): boolean {
  return client.enclosing() !== undefined || (client.encloses?.() ?? false);
}

/** How a person goes on in a session: in the client that they are in if that can, and else from a shell. */
export function resumingLines({ agent, path, id, cwd }: Resumable): string[] {
  const launch = agent.client.resume(path, id), enclosing = agent.client.enclosing() ?? "";
  if (!launch) return [];
  const isInReach = isInside(agent) && (isLocatable({ agent, path }) || dirname(enclosing) === dirname(path));
  const [typed, ...others] = isInReach ? agent.client.switchTo?.(path, id) ?? [] : [];
  if (typed) {
    return [
      `To go on in it, type this in ${agent.label}:`,
      `  ${bold(plainLine(typed))}`,
      ...others.map((other) => dim(`  ${other}`)),
    ];
  }
  return launchLines(launch, cwd);
}

/** The command that resumes a session, for a shell in the current folder. */
function launchLines(launch: Launch, cwd: string | undefined): string[] {
  const isHere = cwd === undefined || isSamePath(cwd, Deno.cwd());
  return ["Resume it with:", `  ${bold(shellCommand(launch, isHere ? undefined : cwd))}`];
}
