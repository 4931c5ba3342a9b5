import type { Dialect } from "../story.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { opencode, opencode1 } from "./opencode.ts";
import { pi } from "./pi.ts";

export { claude, codex, copilot, opencode, opencode1, pi };

/** The agents whose forks resume. A test of shared behaviour runs once for each. */
export const DIALECTS: Dialect[] = [claude, codex, pi, copilot];

/** Those, and the exports of an agent that keeps a database. For tests that name a session by its path. */
export const ALL_DIALECTS: Dialect[] = [...DIALECTS, opencode, opencode1];
