import type { ClientName, Driver } from "../types.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { opencode, opencode1 } from "./opencode.ts";
import { pi } from "./pi.ts";

export const DRIVERS: Record<ClientName, Driver> = { claude, codex, pi, copilot, opencode, opencode1 };
