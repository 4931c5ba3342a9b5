// Sessions that are large in one way only.
import { join } from "pathe";
import { AtomicFile } from "../../../plumbing/storage/atomic_file.ts";
import { Random } from "../random.ts";
import { claudeWriter } from "./claude_writer.ts";
import { piWriter } from "./pi_writer.ts";
import { inventTurn, type Turn } from "./work.ts";

const SESSION_ID = "00000000-0000-4000-8000-00000000005c";

/** Writes records as a session in `folder`, and returns its path. */
export function writeRecords(folder: string, records: Iterable<object>): string {
  using file = new AtomicFile(join(folder, `${SESSION_ID}.jsonl`), 0o600);
  for (const record of records) file.writeText(`${JSON.stringify(record)}\n`);
  file.publish();
  return file.path;
}

function uuidOf(number: number): string {
  return `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
}

function line(number: number, role: string, content: unknown, parent = number - 1, response = number): object {
  const message = role === "user" ? { role, content } : { role, id: `msg_${response}`, content };
  return { type: role, uuid: uuidOf(number), parentUuid: parent < 0 ? null : uuidOf(parent), message };
}

const call = (
  n: number,
): object[] => [{ type: "tool_use", id: `t${n}`, name: "Bash", input: { command: `make ${n}` } }];
const result = (
  n: number,
): object[] => [{ type: "tool_result", tool_use_id: `t${n}`, content: `part${n} `.repeat(40) }];
const answer = [{ type: "text", text: "Done." }];

/** A last turn, so that something is left when the first is deleted. */
function* closing(number: number): Generator<object> {
  yield line(number, "user", "And now?");
  yield line(number + 1, "assistant", answer);
}

/** Prompts and answers of a few letters. */
export function* tinyLines(count: number): Generator<object> {
  for (let n = 0; n < count; n++) yield n % 2 ? line(n, "assistant", answer) : line(n, "user", "Go");
}

/** One turn, in which each step follows from the one before. */
export function* deepChain(depth: number): Generator<object> {
  yield line(0, "user", "Go");
  for (let n = 1; n < depth; n += 2) yield* [line(n, "assistant", call(n)), line(n + 1, "user", result(n))];
  yield line(depth + 1, "assistant", answer);
  yield* closing(depth + 2);
}

/** One response with all the calls, whose results are siblings. */
export function* parallelCalls(count: number): Generator<object> {
  yield line(0, "user", "Go");
  for (let n = 1; n <= count; n++) yield line(n, "assistant", call(n), n - 1, 1);
  for (let n = 1; n <= count; n++) yield line(count + n, "user", result(n), n);
  yield line(2 * count + 1, "assistant", answer);
  yield* closing(2 * count + 2);
}

/** Ordinary work, compacted every few hundred turns. About `bytes` in all, of which only the end is live. */
export function* manyCompactions(bytes: number): Generator<object> {
  const random = new Random(1), turns = Array.from({ length: 200 }, () => inventTurn(random, 60));
  for (let written = 0; written < bytes;) {
    const records = afterCompaction(random, turns);
    yield* records;
    written += JSON.stringify(records).length;
  }
}

/** The same live history, of about 150,000 tokens, after so many others like it. */
export function* compacted(times: number): Generator<object> {
  const random = new Random(1), turns = Array.from({ length: 12 }, () => inventTurn(random, 60));
  for (let round = 0; round <= times; round++) yield* afterCompaction(random, turns).slice(round ? 0 : 2);
}

/** A boundary, its summary, and these turns. */
function afterCompaction(random: Random, turns: readonly Turn[]): object[] {
  const now = (): string => "2026-06-01T09:00:00.000Z";
  const writer = claudeWriter({ random, id: SESSION_ID, cwd: "/home/user/project", now });
  const [first, ...rest] = turns.flatMap((turn) => writer.records(turn));
  const [boundary, summary] = [random.uuid(), random.uuid()];
  return [
    { type: "system", subtype: "compact_boundary", uuid: boundary, parentUuid: null, compactMetadata: {} },
    { ...line(0, "user", "A summary."), uuid: summary, parentUuid: boundary, isCompactSummary: true },
    { ...first, parentUuid: summary },
    ...rest,
  ];
}

/** Ordinary work in Pi, with short outputs and no compaction: about a line for each 1,000 of `bytes`, all of them live. */
export function* neverCompacted(bytes: number): Generator<object> {
  const random = new Random(1),
    turns = Array.from({ length: 200 }, () => inventTurn(random, 60)).map((turn) => ({
      ...turn,
      steps: turn.steps.map((step) => ({ ...step, output: step.output.slice(0, 800) })),
    }));
  let clock = Date.UTC(2026, 5);
  const now = (): string => new Date(clock += 3000).toISOString();
  const writer = piWriter({ random, id: SESSION_ID, cwd: "/home/user/project", now });
  yield* writer.header;
  for (let written = 0; written < bytes;) {
    const records = turns.flatMap((turn) => writer.records(turn));
    yield* records;
    written += JSON.stringify(records).length;
  }
}
