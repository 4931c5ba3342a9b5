// npm runs this under Node before it packs, and when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";

const { name, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const { npm_config_global: global, npm_config_global_prefix: prefix, npm_config_location: _, ...env } = process.env;
const here = realpathSync("."), cloned = basename(here).startsWith("git-clone");
const destination = join(prefix ?? "", process.platform === "win32" ? "" : "lib", "node_modules", name);

function deno(...args) {
  const version = Object.values(optionalDependencies)[0];
  // On Windows, npx is a batch file and needs a shell. npm reads this script's standard output when it packs.
  execSync(`npx --yes deno@${version} ${args.join(" ")}`, { env, stdio: ["ignore", 2, 2] });
}

// For a git URL, npm first runs `npm install` in a temporary clone. Under -g that inherits the flag, and so puts a link
// to the clone where the package is about to go (npm/cli#6984). Whatever dependency was being unpacked there is lost,
// so the package from a clone carries its own runtime.
if (cloned && existsSync(destination) && realpathSync(destination) === here) {
  unlinkSync(destination);
  mkdirSync(destination);
} else {
  deno("task", "--quiet", "table");
  deno("run", "--quiet", "-A", "scripts/npm/build_package.ts", ...cloned && global ? ["--with-runtime"] : []);
}
