import { join } from "pathe";
import { DATABASE, insertSession, openDatabase } from "../../../tests/support/opencode_database.ts";
import type { Dialect, StepSpec, TurnSpec } from "../../../tests/support/story.ts";
import { Random } from "../random.ts";
import { inventTurn, type Step } from "./work.ts";
import { sessionSize } from "./write_session.ts";

const HOUR = 3_600_000;
/** A record has a result's text twice, and about this much around each step. */
const BYTES_AROUND_A_STEP = 700;

function stepOf({ action, output }: Step): StepSpec {
  return action.tool === "shell"
    ? { tool: "bash", target: action.command, result: output }
    : { tool: action.tool, target: action.path, result: output };
}

/** The records of a session of about `bytes`. The seed decides all. */
function inventRecords(dialect: Dialect, bytes: number, seed: number): object[] {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d)), story: TurnSpec[] = [];
  for (let written = 0; written < bytes;) {
    const { prompt, steps, answer } = inventTurn(random, Math.min(60, bytes / 5000));
    const responses = steps.map((step) => ({ text: step.remark, steps: [stepOf(step)] }));
    story.push({ prompt, responses: [...responses, { text: answer }] });
    for (const { output } of steps) written += 2 * output.length + BYTES_AROUND_A_STEP;
  }
  const id = dialect.id!(random.uuid()), cwd = `/home/user/project${random.between(1, 40)}`;
  return dialect.records(story, { id, cwd, start: Date.UTC(2026, 5) - seed * HOUR, usage: 100_000 });
}

/** Writes an export of about `bytes` into `folder`, and returns its path. */
export function writeExport(folder: string, dialect: Dialect, bytes: number): string {
  const path = join(folder, "export.json");
  Deno.writeTextFileSync(path, dialect.file!(inventRecords(dialect, bytes, 0)));
  return path;
}

/** Fills the database in a home folder with sessions of the sizes that `writeHome` gives its files. */
export function writeDatabase(home: string, dialect: Dialect, sessions: number): void {
  using database = openDatabase(join(home, DATABASE));
  const random = new Random(sessions);
  for (let i = 0; i < sessions; i++) insertSession(database, inventRecords(dialect, sessionSize(random, i), i));
}
