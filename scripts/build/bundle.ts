import { rmSync } from "node:fs";
import { isBuiltin } from "node:module";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { basename, dirname, join } from "pathe";
import { ROOT, sourceFiles } from "../source_files.ts";
import { dispatcher, keepTogether, routedTo } from "./one_command.ts";

// The look-behind passes over examples in comments.
const NEIGHBOUR = /new URL\((?<!^ *(?:\*|\/\/).*)\s*"(\.[^"]+)",\s*import\.meta\.url,?\s*\)/gm;

export interface BundleOptions extends BuildOptions {
  /** These get a bundle each, so as to start sooner. */
  readonly commands?: readonly string[];
}

/** Keeps `new URL("./path", import.meta.url)` true in a flat folder: assets are copied, and workers renamed. */
function sources(folder: string, command?: string): Plugin {
  const relocate = (source: string, target: string): string => {
    const name = basename(target).replace(/_worker\.ts$/, "_worker.js");
    if (name === basename(target)) Deno.copyFileSync(join(dirname(source), target), join(folder, name));
    return `new URL("./${name}", import.meta.url)`;
  };
  return {
    name: "sources",
    setup(bundler): void {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const code = Deno.readTextFileSync(path).replace(NEIGHBOUR, (_, target: string) => relocate(path, target));
        return { loader: "ts", contents: command ? routedTo(command, code) : code };
      });
    },
  };
}

/** Deno wants `node:fs` where a library says `fs`. One that nothing uses is left out, as each takes time to load. */
const builtins: Plugin = {
  name: "builtins",
  setup(bundler): void {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) => {
      if (isBuiltin(path)) return { path: path.replace(/^(node:)?/, "node:"), external: true, sideEffects: false };
    });
  },
};

async function bundleInto(entry: string, folder: string, given: BundleOptions): Promise<void> {
  const { plugins = [], commands = [], ...options } = given;
  const common: BuildOptions = {
    absWorkingDir: ROOT,
    outdir: folder,
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    minify: true,
    // CommonJS libraries ask for Node's modules this way.
    banner: { js: "const require = (name) => process.getBuiltinModule(name);" },
    logLevel: "warning",
    plugins: [...plugins, builtins, sources(folder)],
    ...options,
  };
  const workers = sourceFiles("plumbing", "porcelain").filter((path) => path.endsWith("_worker.ts"));
  // A thread shares no module with another, so each worker is one file.
  await build({ ...common, entryPoints: workers, entryNames: "[name]" });
  await build({ ...common, entryPoints: { [commands.length ? "any" : "main"]: entry }, splitting: true });
  for (const name of commands) {
    const own = [...plugins, builtins, keepTogether(join(ROOT, entry)), sources(folder, name)];
    await build({ ...common, entryPoints: { [name]: entry }, splitting: true, plugins: own });
  }
  if (commands.length) Deno.writeTextFileSync(join(folder, "main.js"), dispatcher(commands));
}

/** Replaces `folder` with a flat bundle: `main.js` made from `entry`, chunks, workers and assets. A failure leaves it be. */
export async function bundle(entry: string, folder: string, options: BundleOptions = {}): Promise<void> {
  const stage = `${folder}.${Deno.pid}`;
  Deno.mkdirSync(stage, { recursive: true });
  try {
    await bundleInto(entry, stage, options);
    rmSync(folder, { recursive: true, force: true });
    Deno.renameSync(stage, folder);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
