// esbuild makes a chunk for every set of importers, so from the bundle of all commands a trim would load 90 files, at
// 0.1 ms each. A command that is timed has a bundle of its own, in which all that it always needs is one file.
import type { Plugin } from "esbuild";
import { dirname, join } from "pathe";

/** Where the router loads a command. */
const ROUTING = /await import\(("\.\/cli\/run_command\.ts"|`\.\.\/commands\/.*`)\)/;

/** A module's code, with a static import where it routes to `command`. */
export function routedTo(command: string, code: string): string {
  const [routing, specifier] = ROUTING.exec(code) ?? [];
  if (!routing) return code;
  const target = specifier.startsWith("`") ? `"../commands/${command.replaceAll("-", "_")}.ts"` : specifier;
  return `import * as routed from ${target};${code.replace(routing, "routed")}`;
}

/** Makes all that is loaded on demand import `entry`. The entry's files then have one set of importers, and one chunk. */
export function keepTogether(entry: string): Plugin {
  return {
    name: "keep-together",
    setup(bundler): void {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, importer }) => {
        if (kind === "dynamic-import") return { path: join(dirname(importer), path), namespace: "on-demand" };
      });
      bundler.onLoad({ filter: /./, namespace: "on-demand" }, ({ path }) => ({
        contents: `import ${JSON.stringify(entry)}; export * from ${JSON.stringify(path)};`,
        resolveDir: dirname(path),
      }));
    },
  };
}

/** The code of a module that starts the bundle `NAME.js` of one of these commands, or else `any.js`. */
export function dispatcher(commands: readonly string[]): string {
  const choices = commands.map((name) => `Deno.args[0] === "${name}" ? import("./${name}.js") : `);
  return `${choices.join("")}import("./any.js");\n`;
}
