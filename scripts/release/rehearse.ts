import { readdirSync } from "node:fs";
import { join } from "pathe";
import { bundle } from "../build/bundle.ts";
import { execute } from "../execute.ts";
import { type Stamp, stampBundle } from "./stamp.ts";

/** The last Deno that can be its own runtime, so that `deno compile` downloads nothing. */
export const REHEARSAL_DENO = "deno-1.41";

const V8_FLAGS = "--harmony-iterator-helpers,--harmony-set-methods,--expose-gc";

/** This Deno embeds only modules, so the assets go into that of the shims. */
function shims(folder: string): string {
  const names = readdirSync(folder).filter((name) => !name.endsWith(".js"));
  const entries = names.map((name) => [name, Deno.readFileSync(join(folder, name)).toBase64()]);
  const code = Deno.readTextFileSync(join(import.meta.dirname!, "rehearsal_shims.js"));
  return `${code}Object.assign(assets, ${JSON.stringify(Object.fromEntries(entries))});`;
}

/** Does what `compile` does, for this machine alone, on an old Deno and without the network. Never shipped. */
export async function rehearse(_target: string, stamp: Stamp, folder: string, output: string): Promise<void> {
  await bundle("porcelain/main.ts", folder, {
    plugins: [stampBundle(stamp)],
    supported: { using: false },
    banner: { js: 'import { require } from "./shims.js";' },
  });
  Deno.writeTextFileSync(join(folder, "shims.js"), shims(folder));
  const workers = readdirSync(folder).filter((name) => name.endsWith("_worker.js")).map((name) => `--include=${name}`);
  const where = { cwd: folder, env: { DENO_DIR: join(folder, "cache") } };
  const runtime = await new Deno.Command(REHEARSAL_DENO, {
    ...where,
    args: ["eval", "--no-config", "-p", "Deno.execPath()"],
  })
    .output();
  const flags = [
    "--quiet",
    "-A",
    "--no-config",
    "--no-check",
    "--unstable-fs",
    "--unstable-http",
    `--v8-flags=${V8_FLAGS}`,
    ...workers,
  ];
  await execute(REHEARSAL_DENO, ["compile", ...flags, "--output", output, "main.js"], {
    cwd: folder,
    env: { ...where.env, DENORT_BIN: new TextDecoder().decode(runtime.stdout).trim() },
  });
}
