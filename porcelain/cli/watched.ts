import { PareError } from "../../plumbing/errors.ts";
import type { Watch } from "../../plumbing/storage/watch.ts";
import { withProgress } from "../output/progress.ts";

const SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs work that writes files. Its progress is shown, and a signal stops it at a point where it can clean up. */
export async function watched<T>(activity: string, work: (watch: Watch) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = (): void => controller.abort(new PareError("interrupted", "interrupted: nothing was written"));
  for (const signal of SIGNALS) Deno.addSignalListener(signal, stop);
  try {
    return await withProgress(activity, (onProgress) => work({ signal: controller.signal, onProgress }));
  } finally {
    for (const signal of SIGNALS) Deno.removeSignalListener(signal, stop);
  }
}
