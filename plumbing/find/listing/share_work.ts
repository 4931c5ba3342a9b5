import { agentNamed } from "../../agents/mod.ts";
import type { SessionFile } from "../../model/session.ts";
import { FILES_WORTH_A_THREAD, SecondThread, serveJob } from "../../second_thread.ts";
import type { Watch } from "../../storage/watch.ts";
import type { OnUnreadable, StampedFile } from "./stamp_files.ts";

/** Work that can be stopped gives way to other events this often, such as a keyboard's. */
const SLICE_MS = 4;

/** Work on one file. Its argument and its result must survive a structured clone. */
export type Task<Argument, Result> = (stamped: StampedFile, argument: Argument) => Promise<Result>;

/** How a caller follows work on many files. */
export interface Oversight extends Watch {
  /** Told of each file that is passed over. */
  readonly onUnreadable?: OnUnreadable;
}

type SentFile = Omit<StampedFile, "file"> & { readonly file: Omit<SessionFile, "agent"> & { readonly agent: string } };

interface Job<Argument> {
  readonly files: readonly SentFile[];
  readonly argument: Argument;
  /** The number of files that the threads have claimed. */
  readonly cursor: Int32Array;
}

/**
 * Runs a task on each file, on two threads if there are many. `worker` calls `serveWork` with the same task. The results
 * are in order, without files that failed.
 */
export async function shareWork<Argument, Result>(
  files: readonly StampedFile[],
  { task, argument, worker }: { task: Task<Argument, Result>; argument: Argument; worker: URL },
  oversight: Oversight,
): Promise<Map<StampedFile, Result>> {
  if (!files.length) return new Map();
  const cursor = new Int32Array(new SharedArrayBuffer(4));
  using helper = files.length < FILES_WORTH_A_THREAD
    ? undefined
    : new SecondThread<Job<Argument>, Map<number, Result>>(worker, {
      files: files.map(withAgentName),
      argument,
      cursor,
    });
  const done = await claimAll(files, cursor, (stamped) => task(stamped, argument), oversight);
  if (done.size < files.length) (await helper?.answer)?.forEach((result, at) => done.set(at, result));
  const results = new Map<StampedFile, Result>();
  for (const [at, stamped] of files.entries()) {
    try {
      // Errors lose their type between threads, so a task that failed runs again here for its cause.
      results.set(stamped, done.has(at) ? done.get(at)! : await task(stamped, argument));
    } catch (error) {
      oversight.onUnreadable?.(stamped.file.path, error);
    }
  }
  return results;
}

/** The worker's side of `shareWork`. */
export function serveWork<Argument, Result>(task: Task<Argument, Result>): void {
  serveJob(({ files, argument, cursor }: Job<Argument>) =>
    claimAll(files.map(withAgent), cursor, (stamped) => task(stamped, argument))
  );
}

function withAgentName(stamped: StampedFile): SentFile {
  return { ...stamped, file: { ...stamped.file, agent: stamped.file.agent.name } };
}

function withAgent(sent: SentFile): StampedFile {
  return { ...sent, file: { ...sent.file, agent: agentNamed(sent.file.agent)! } };
}

async function claimAll<Result>(
  files: readonly StampedFile[],
  cursor: Int32Array,
  task: (stamped: StampedFile) => Promise<Result>,
  { onProgress, signal }: Oversight = {},
): Promise<Map<number, Result>> {
  const results = new Map<number, Result>();
  let sliceEnd = 0;
  for (let at; (at = Atomics.add(cursor, 0, 1)) < files.length;) {
    if (signal && performance.now() > sliceEnd) {
      await new Promise((resolve) => setImmediate(resolve));
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    }
    try {
      results.set(at, await task(files[at]));
    } catch { /* `shareWork` reports it */ }
    onProgress?.(at, files.length);
  }
  return results;
}
