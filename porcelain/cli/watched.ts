import { PareError } from "../../plumbing/errors.ts";
import type { FolderSettings } from "../../plumbing/model/store.ts";
import type { Watch } from "../../plumbing/storage/watch.ts";
import { withProgress } from "../output/progress.ts";
import { currentSettings } from "./current_settings.ts";

const SIGNALS: readonly Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs work that writes files, under the settings. Its progress is shown, and a signal stops it where it can clean up. */
export async function watched<T>(
  activity: string,
  work: (options: Watch & { readonly settings: FolderSettings }) => Promise<T>,
): Promise<T> {
  const settings = await currentSettings(), controller = new AbortController();
  const stop = (): void => controller.abort(new PareError("interrupted", "interrupted: nothing was written"));
  for (const signal of SIGNALS) Deno.addSignalListener(signal, stop);
  try {
    return await withProgress(activity, (onProgress) => work({ settings, signal: controller.signal, onProgress }));
  } finally {
    for (const signal of SIGNALS) Deno.removeSignalListener(signal, stop);
  }
}
