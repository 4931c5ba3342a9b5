import { AGENTS } from "../../agents/mod.ts";
import type { SessionFile } from "../../model/session.ts";
import type { StampedFile } from "./stamp_files.ts";

/** With fewer files, the work is done before a second thread has started. */
const WORTH_A_THREAD = 300;

/** Work on one file. Its result must survive a structured clone. */
export type Task<Result> = (stamped: StampedFile) => Promise<Result>;

export interface Work<Result> {
  readonly task: Task<Result>;
  /** A module that calls `serveWork` with the same task, made from `argument`. */
  readonly worker: URL;
  readonly argument?: string;
  readonly onProgress?: (done: number, total: number) => void;
}

interface Job {
  readonly files: readonly (Omit<StampedFile, "file"> & { file: Omit<SessionFile, "agent"> & { agent: string } })[];
  readonly argument: string;
  /** The number of files that the threads have claimed. */
  readonly cursor: Int32Array;
}

/**
 * Runs a task on each file, on two threads if there are many. Where it fails the result is undefined: errors lose their
 * type between threads, so a caller that wants the cause runs the task again.
 */
export async function shareWork<Result>(
  files: readonly StampedFile[],
  { task, worker: url, argument = "", onProgress }: Work<Result>,
): Promise<(Result | undefined)[]> {
  const cursor = new Int32Array(new SharedArrayBuffer(4));
  const worker = files.length < WORTH_A_THREAD ? undefined : new Worker(url, { type: "module" });
  const theirs = worker && answerOf<Map<number, Result>>(worker);
  const sent = (): Job["files"] =>
    files.map((stamped) => ({ ...stamped, file: { ...stamped.file, agent: stamped.file.agent.name } }));
  worker?.postMessage({ files: sent(), argument, cursor } satisfies Job);
  const mine = await claimAll(files, cursor, task, onProgress);
  const others = mine.size < files.length ? await theirs : undefined;
  worker?.terminate();
  return files.map((_, at) => mine.get(at) ?? others?.get(at));
}

/** The worker's side of `shareWork`. */
export function serveWork<Result>(taskFor: (argument: string) => Task<Result>): void {
  const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
  scope.onmessage = async ({ data: { files, argument, cursor } }: MessageEvent<Job>): Promise<void> => {
    const task = taskFor(argument);
    const revived = files.map((stamped) => ({
      ...stamped,
      file: { ...stamped.file, agent: AGENTS.find(({ name }) => name === stamped.file.agent)! },
    }));
    scope.postMessage(await claimAll(revived, cursor, task));
  };
}

async function claimAll<Result>(
  files: readonly StampedFile[],
  cursor: Int32Array,
  task: Task<Result>,
  onProgress?: Work<Result>["onProgress"],
): Promise<Map<number, Result | undefined>> {
  const results = new Map<number, Result | undefined>();
  for (let at; (at = Atomics.add(cursor, 0, 1)) < files.length;) {
    results.set(at, await task(files[at]).catch(() => undefined));
    onProgress?.(at, files.length);
  }
  return results;
}

function answerOf<Answer>(worker: Worker): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<Answer>): void => resolve(data);
    worker.onerror = (event): void => {
      event.preventDefault();
      resolve(undefined);
    };
  });
}
