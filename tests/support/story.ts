/**
 * Sessions for tests, told once and written in any agent's format.
 *
 * ```ts ignore
 * using home = scratch();
 * const { path, id } = install(home, claude, [turn("Fix the build", "Fixed.", [bash("make", "ok")]), compaction("Summary")]);
 * ```
 *
 * @module
 */
import type { Scratch } from "./scratch.ts";

export interface StepSpec {
  tool: "read" | "bash" | "edit";
  target: string;
  result: string;
  failed?: boolean;
  /** The result also has `PIXEL`. */
  image?: boolean;
}

/** One reply of the model. Its steps are parallel calls. */
export interface ResponseSpec {
  thinking?: string;
  text?: string;
  steps?: StepSpec[];
}

export interface TurnSpec {
  prompt: string;
  /** The user attached `PIXEL`. */
  image?: boolean;
  responses: ResponseSpec[];
}

/** Everything before it is replaced by the summary. With `keepsLastTurn`, that turn is sent too, where the agent can. */
export interface CompactionSpec {
  summary: string;
  keepsLastTurn?: boolean;
}

export type Story = (TurnSpec | CompactionSpec)[];

export interface Setting {
  id: string;
  cwd: string;
  /** The time of the first line, in milliseconds. Later ones follow ten seconds apart. */
  start: number;
  /** The context size that the usage counters claim. */
  usage: number;
}

/** Writes stories as one agent would. */
export interface Dialect {
  /** As `--tool` takes it. */
  name: string;
  /** For the names of tests, where an agent has two formats. */
  label?: string;
  /** A session's id, where that is no UUID. */
  id?(uuid: string): string;
  /** From the home folder. */
  path(setting: Setting): string;
  records(story: Story, setting: Setting): object[];
  /** The text of a file that is not one record a line. It is an export, which the agent neither lists nor resumes. */
  file?(records: readonly unknown[]): string;
}

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const bash = (target: string, result: string, failed = false): StepSpec => ({
  tool: "bash",
  target,
  result,
  failed,
});
export const read = (target: string, result: string): StepSpec => ({ tool: "read", target, result });
export const edit = (target: string, result = "Edited."): StepSpec => ({ tool: "edit", target, result });
export const compaction = (summary: string, keepsLastTurn = false): CompactionSpec => ({ summary, keepsLastTurn });

/** A prompt, a response for each step, and an answer. An inner array of steps is one response with parallel calls. */
export function turn(prompt: string, answer: string, steps: (StepSpec | StepSpec[])[] = []): TurnSpec {
  return { prompt, responses: [...steps.map((step) => ({ steps: [step].flat() })), { text: answer }] };
}

/** About `lines` lines of code-like text, in which `name` appears. */
export function listing(name: string, lines = 60): string {
  return Array.from(
    { length: lines },
    (_, n) => `${n + 1}\tconst total${n} = ${name}(rows[${n}], { retries: ${n % 7} });`,
  ).join("\n");
}

/** `count` turns, each with three bulky steps. Turn 2 has "prompt 2", "answer 2" and results with `readRows2`. */
export function workingStory(count: number): Story {
  return Array.from({ length: count }, (_, n) =>
    turn(`prompt ${n}`, `answer ${n}`, [
      read(`src/part${n}.ts`, listing(`readRows${n}`)),
      [bash(`make check${n}`, listing(`checkRows${n}`), n % 3 === 1), edit(`src/part${n}.ts`)],
    ]));
}

export function toLines(records: readonly unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

export function readRecords(path: string) {
  const text = Deno.readTextFileSync(path);
  if (/^\{\s*"info"/.test(text)) {
    const { info, messages } = JSON.parse(text);
    return [info, ...messages];
  }
  return text.split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/** Writes a story where its agent keeps sessions. `change` may alter the records first, to damage or extend them. */
export function install(
  home: Scratch,
  dialect: Dialect,
  story: Story,
  // deno-lint-ignore no-explicit-any
  { change, ...given }: Partial<Setting> & { change?: (records: any[]) => unknown[] | void } = {},
): { path: string; id: string } {
  const setting = { id: crypto.randomUUID(), cwd: home.path, start: Date.UTC(2026, 5, 1, 9), usage: 1000, ...given };
  setting.id = dialect.id?.(setting.id) ?? setting.id;
  const records = dialect.records(story, setting), text = (dialect.file ?? toLines)(change?.(records) ?? records);
  return { path: home.write(dialect.path(setting), text), id: setting.id };
}

/** The first record that has `text`. */
export function having<T>(records: readonly T[], text: string): T {
  return records.find((record) => JSON.stringify(record).includes(text))!;
}
