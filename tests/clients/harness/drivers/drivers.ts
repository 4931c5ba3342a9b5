import type { ClientName, Driver } from "../types.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { pi } from "./pi.ts";

export const DRIVERS: Record<ClientName, Driver> = { claude, codex, pi, copilot };
