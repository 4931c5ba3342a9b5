import type { FolderSettings, Traces } from "../../model/store.ts";
import { homeTraces } from "../shared/home_traces.ts";
import { agentFolder, folders, locate } from "./folders.ts";

const MASKABLE = ["sessions", "pi-debug.log", "pi-crash.log"];
/** Programs. */
const SKIPPED = ["bin", "npm", "git", "node_modules", "extensions"];

export function traces(settings: FolderSettings): Traces {
  const { maskable, readOnly } = homeTraces(agentFolder(), MASKABLE, SKIPPED), [own] = folders();
  // A setting may put sessions into any folder, among files that are not Pi's.
  const elsewhere = locate(settings, true).map(({ path }) => path).filter((path) => !path.startsWith(`${own}/`));
  return { maskable: [own, ...maskable, ...elsewhere], readOnly };
}
