/** How a caller follows and stops long work. */
export interface Watch {
  /** Stops the work at a point where it can clean up. */
  readonly signal?: AbortSignal;
  /** Called now and then with how far the work has come. */
  readonly onProgress?: (done: number, total: number) => void;
}
