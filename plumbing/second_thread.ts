/** With fewer files than this, the work on them is done before a second thread has started. */
export const FILES_WORTH_A_THREAD = 300;

/** One job on a second thread. It only saves time: whoever starts it does what it leaves undone. */
export class SecondThread<Job, Answer> {
  /** Undefined if the thread failed. Errors lose their type between threads, so the caller must meet its own. */
  readonly answer: Promise<Answer | undefined>;
  readonly #worker: Worker;

  /** `module` calls `serveJob`. The job and the answer must survive a structured clone. */
  constructor(module: URL, job: Job) {
    this.#worker = new Worker(module, { type: "module" });
    this.answer = new Promise((resolve) => {
      this.#worker.onmessage = ({ data }: MessageEvent<Answer | null>): void => resolve(data ?? undefined);
      this.#worker.onerror = (event): void => {
        event.preventDefault();
        resolve(undefined);
      };
    });
    this.#worker.postMessage(job);
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
  }
}

/** The other side of a `SecondThread`: it does the job, answers and ends. */
export function serveJob<Job, Answer>(work: (job: Job) => Answer | Promise<Answer>): void {
  const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
  scope.onmessage = async ({ data }: MessageEvent<Job>): Promise<void> => {
    scope.postMessage(await Promise.try(work, data).catch(() => null));
    close();
  };
}
