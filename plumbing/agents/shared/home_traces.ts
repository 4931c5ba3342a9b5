import type { Traces } from "../../model/store.ts";
import { folderEntries, join } from "../../storage/paths.ts";

/** The traces in an agent's own folder. All that is neither `maskable` nor `skipped` may be a setting, and is only searched. */
export function homeTraces(home: string, maskable: readonly string[], skipped: readonly string[]): Traces {
  const others = folderEntries(home).filter(({ name }) => !skipped.includes(name));
  return { maskable: maskable.map((name) => join(home, name)), readOnly: others.map(({ name }) => join(home, name)) };
}
