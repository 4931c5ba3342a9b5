import { join } from "pathe";
import { DENO_FLAGS } from "../../porcelain/setup/deno_flags.ts";
import { bundle } from "./bundle.ts";
import { launcherVariables } from "./launcher_variables.ts";

/** The commands that people and agents wait for most. Each adds half a megabyte. */
const TIMED = ["trim", "cut", "delete", "fsck", "handoff", "cat-history", "recall", "list", "search"];

/** A shell script that runs the bundle beside it. `findDeno` is shell code that sets `$pare_deno`, given `$pare_folder`. */
function shellLauncher(findDeno: string): string {
  const variables = Object.entries(launcherVariables("$pare_cache"))
    .map(([name, value]) => `PARE_OUTER_${name}=\${${name}-} ${name}=${value}`);
  return `#!/bin/sh
case $0 in /*) pare_self=$0 ;; *) pare_self=./$0 ;; esac
# Before 12.3, macOS has no readlink -f.
while [ -L "$pare_self" ]; do
  pare_link=$(readlink "$pare_self") || exit
  case $pare_link in /*) pare_self=$pare_link ;; *) pare_self=\${pare_self%/*}/$pare_link ;; esac
done
pare_folder=\${pare_self%/*}
# Deno would take ".." to undo the name before it, even if that is a link.
case $pare_folder in */..*) pare_folder=$(cd -P "$pare_folder" && pwd) ;; esac
${findDeno}
# Deno keeps compiled code in DENO_DIR. Beside the bundle it serves every HOME, and leaves nothing in any.
pare_cache=$pare_folder/pare.d/cache
[ -w "$pare_folder/pare.d" ] || pare_cache=\${XDG_CACHE_HOME:-\${HOME-}/.cache}/pare
# One loop over every session is worth TurboFan. Code that is cached under other flags would displace the usual one.
case \${1-} in redact) pare_v8=,--max-opt=3 pare_cache=$pare_cache/redact ;; *) pare_v8= ;; esac
${variables.join(" \\\n  ")} \\
  exec "$pare_deno" run ${DENO_FLAGS.join(" ")}$pare_v8 \\
  "$pare_folder/pare.d/main.js" "$@"
`;
}

/** A batch file that runs the bundle beside it on `deno`. */
export function batchLauncher(deno: string): string {
  const variables = Object.entries(launcherVariables("%~dp0pare.d\\cache"))
    .flatMap(([name, value]) => [`@set "PARE_OUTER_${name}=%${name}%"`, `@set "${name}=${value}"`]);
  const command = `@"${deno.replaceAll("%", "%%")}" run ${DENO_FLAGS.join(" ")} "%~dp0pare.d\\main.js" %*`;
  return ["@setlocal", ...variables, command, ""].join("\r\n");
}

/** Writes the executable `pare` and its bundle, `pare.d`, into `folder`. */
export async function buildLauncher(folder: string, findDeno: string): Promise<void> {
  await bundle("scripts/build/launched_main.ts", join(folder, "pare.d"), { commands: TIMED });
  Deno.writeTextFileSync(join(folder, "pare"), shellLauncher(findDeno), { mode: 0o755 });
}
