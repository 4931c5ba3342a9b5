import { join } from "pathe";
import { HEAP_FLAGS } from "../../porcelain/setup/deno_flags.ts";
import { bundle } from "../build/bundle.ts";
import { execute } from "../execute.ts";
import { type Stamp, stampBundle } from "./stamp.ts";
import { TARGETS } from "./targets.ts";

/** Makes the executable `output` for one of `TARGETS`. `folder` is scratch space. */
export async function compile(target: string, stamp: Stamp, folder: string, output: string): Promise<void> {
  await bundle("porcelain/main.ts", folder, { plugins: [stampBundle(stamp)] });
  // Including the folder embeds the vocabulary and the workers, which no import names.
  const flags = ["-A", "--no-config", "--no-lock", "--no-check", "--include", ".", "--target", TARGETS[target]];
  // A compiled binary keeps its code cache in the shared temporary folder, and runs it without checking who wrote it.
  flags.push("--no-code-cache");
  flags.push(`--v8-flags=${HEAP_FLAGS}`);
  await execute(Deno.execPath(), ["compile", ...flags, "--output", output, join(folder, "main.js")], { cwd: folder });
}
