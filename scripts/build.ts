// deno task build [FOLDER]
// Leaves the executable FOLDER/pare (by default dist/pare), which runs the bundle beside it on this Deno.
// On Windows, that is for Git Bash, and pare.cmd is for the other shells.
import { join, resolve } from "pathe";
import { quote } from "shlex";
import { batchLauncher, buildLauncher } from "./build/build_launcher.ts";

const folder = resolve(Deno.args[0] ?? "dist");
await buildLauncher(folder, `pare_deno=${quote(Deno.execPath())}`);
if (Deno.build.os === "windows") Deno.writeTextFileSync(join(folder, "pare.cmd"), batchLauncher(Deno.execPath()));
