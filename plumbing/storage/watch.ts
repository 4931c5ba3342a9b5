/** How a caller follows and stops long work. */
export interface Watch {
  /** Stops the work at a point where it can clean up. */
  readonly signal?: AbortSignal;
  /** Called now and then with how far the work has come. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Throws if the work is to stop. */
export async function heed(signal: AbortSignal | undefined): Promise<void> {
  // Work that ends on another thread lets signals in. A timer would load `node:timers`, which takes 6 ms.
  if (signal) await Deno.stat("/");
  signal?.throwIfAborted();
}
