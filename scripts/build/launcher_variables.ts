/** What a launcher sets for Deno, given its cache folder. It keeps the user's value of each in `PARE_OUTER_NAME`. */
export function launcherVariables(cache: string): Record<string, string> {
  return { DENO_DIR: cache, DENO_NO_UPDATE_CHECK: "1", DENO_DISABLE_NODE_SHIM: "1" };
}
