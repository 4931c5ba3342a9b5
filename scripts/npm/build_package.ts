// Fills dist/npm with what the npm package holds: the command, the library and its types. `npm pack` runs this.
import { build } from "esbuild";
import { basename, join } from "pathe";
import { buildLauncher } from "../build/build_launcher.ts";
import { bundle } from "../build/bundle.ts";
import { execute } from "../execute.ts";
import { ROOT } from "../source_files.ts";

const FOLDER = join(ROOT, "dist/npm");

// npm installs one of the @deno packages: inside this package if it is global, and otherwise next to it.
const FIND_DENO =
  `for pare_deno in "$pare_folder/deno" "$pare_folder"/../../node_modules/@deno/*/deno "$pare_folder"/../../../@deno/*/deno ""; do
  [ ! -x "$pare_deno" ] || break
done
if [ -z "$pare_deno" ]; then
  echo "pare: its runtime is missing. Install pare again, with optional dependencies. Linux needs glibc." >&2
  exit 1
fi`;

await buildLauncher(FOLDER, FIND_DENO);
await build({
  entryPoints: [join(ROOT, "scripts/npm/launcher.mjs")],
  outfile: join(FOLDER, "pare.mjs"),
  bundle: true,
  format: "esm",
  platform: "node",
});
await bundle("mod.ts", join(FOLDER, "library"), { minify: false });
await execute(Deno.execPath(), ["transpile", "--quiet", "--declaration", "--outdir", join(FOLDER, "types"), "mod.ts"], {
  // TypeScript's compiler keeps most of what it allocates, and ends before TurboFan pays.
  env: { DENO_V8_FLAGS: "--min-semi-space-size=64,--initial-old-space-size=1000,--max-opt=2" },
});
if (Deno.args.includes("--with-runtime")) Deno.copyFileSync(Deno.execPath(), join(FOLDER, basename(Deno.execPath())));
