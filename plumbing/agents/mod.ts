import type { Agent } from "../model/agent.ts";
import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import { copilot } from "./copilot/mod.ts";
import { cursor } from "./cursor/mod.ts";
import { opencode } from "./opencode/mod.ts";
import { pi } from "./pi/mod.ts";

/** Every agent that pare knows. */
export const AGENTS: readonly Agent[] = [claude, codex, pi, opencode, copilot, cursor];

export function agentNamed(name: string | undefined): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}
