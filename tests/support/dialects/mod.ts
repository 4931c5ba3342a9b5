import type { Dialect } from "../story.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { pi } from "./pi.ts";

export { claude, codex, copilot, pi };

/** The agents whose forks resume. A test of shared behaviour runs once for each. */
export const DIALECTS: Dialect[] = [claude, codex, pi, copilot];
