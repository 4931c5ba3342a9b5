import { dirname, join } from "pathe";
import { Random } from "../random.ts";
import { claudeWriter } from "./claude_writer.ts";
import { codexWriter } from "./codex_writer.ts";
import { copilotWriter } from "./copilot_writer.ts";
import { piWriter } from "./pi_writer.ts";
import { inventTurn } from "./work.ts";

const WRITERS = { claude: claudeWriter, codex: codexWriter, pi: piWriter, copilot: copilotWriter };
const HOUR = 3_600_000;

export type AgentName = keyof typeof WRITERS;

/** Writes a session of at least `bytes` where its agent would keep it, and returns the path. The seed decides all. */
export function writeSession(home: string, agent: AgentName, bytes: number, seed = 0): string {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  let clock = Date.UTC(2026, 5) - seed * HOUR;
  const now = (): string => new Date(clock += random.skewed(200, 20_000)).toISOString();
  const writer = WRITERS[agent]({ random, id: random.uuid(), cwd: `/home/user/project${random.between(1, 40)}`, now });
  const path = join(home, writer.path);
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, "");
  for (
    let records = writer.header, written = 0;;
    records = writer.records(inventTurn(random, Math.min(60, bytes / 5000)))
  ) {
    const lines = new TextEncoder().encode(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    Deno.writeFileSync(path, lines, { append: true });
    if ((written += lines.length) >= bytes) break;
  }
  Deno.utimeSync(path, new Date(clock), new Date(clock));
  return path;
}

/** Fills a home folder with sessions of the three agents in 40 projects: most of them short, a few of megabytes. */
export function writeHome(home: string, sessions: number): void {
  const random = new Random(sessions);
  for (let i = 0; i < sessions; i++) {
    const agent = i % 10 < 7 ? "claude" : i % 10 < 9 ? "codex" : "pi";
    writeSession(home, agent, sessionSize(random, i), i);
  }
}

/** The bytes of a home folder's session with this number. */
export function sessionSize(random: Random, number: number): number {
  return number % 23 === 0 ? random.skewed(5e5, 4e6) : random.skewed(1e4, 3e5);
}
