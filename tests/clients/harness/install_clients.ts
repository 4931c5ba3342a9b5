import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isInstalled } from "../../support/lacks.ts";
import { ARCH, type Programs } from "./types.ts";

const VERSIONS = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.4",
  "@earendil-works/pi-coding-agent": "1.11.0",
};
// Pi needs a newer Node than many machines have.
const NODE = "22.22.3";

function npmInstall(cache: string, ...specs: string[]): void {
  execFileSync("npm", [
    "install",
    "--prefix",
    cache,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    ...specs,
  ]);
}

function install(cache: string): void {
  console.warn(`Installing Claude Code, Codex and Pi in ${cache}`);
  npmInstall(cache, ...Object.entries(VERSIONS).map((pair) => pair.join("@")));
  if (isInstalled("micromamba")) {
    execFileSync("micromamba", ["create", "-qy", "-p", `${cache}/node`, "-c", "conda-forge", `nodejs=${NODE}`]);
  } else {
    npmInstall(cache, `node-linux-${ARCH}@${NODE}`);
    Deno.symlinkSync(`node_modules/node-linux-${ARCH}`, `${cache}/node`);
  }
}

function cacheFolder(name: string): string {
  const folder = `${Deno.env.get("XDG_CACHE_HOME") || `${homedir()}/.cache`}/pare-tests/${name}`;
  Deno.mkdirSync(folder, { recursive: true });
  return folder;
}

function once(cache: string, work: () => void): void {
  // Test files run side by side.
  using lock = Deno.createSync(`${cache}/lock`);
  lock.lockSync(true);
  if (existsSync(`${cache}/ready`)) return;
  work();
  Deno.writeTextFileSync(`${cache}/ready`, "");
}

/** conda-forge builds Node without a snapshot, so each start would compile Node's own modules. */
function snapshotFlags(node: string): string[] {
  const cache = cacheFolder(`snapshot-${NODE}-${Object.values(VERSIONS).join("-")}`);
  const flags = ["--min-semi-space-size=16", `--snapshot-blob=${cache}/blob`];
  once(cache, () => {
    Deno.writeTextFileSync(`${cache}/empty.cjs`, "");
    execFileSync(node, [...flags, "--build-snapshot", `${cache}/empty.cjs`]);
  });
  return flags;
}

/** Installs one package in the user's cache folder, unless it is there, and returns its folder. */
export function installPackage(name: string, version: string): string {
  const cache = cacheFolder(`${name.replace(/\W+/g, "-").replace(/^-/, "")}-${version}`);
  once(cache, () => npmInstall(cache, `${name}@${version}`));
  return `${cache}/node_modules/${name}`;
}

/** Installs the pinned clients in the user's cache folder, unless they are there, and says where they are. */
export function installClients(): Programs {
  const cache = cacheFolder(`clients-${Object.values(VERSIONS).join("-")}`), modules = `${cache}/node_modules`;
  once(cache, () => install(cache));
  const node = `${cache}/node/bin/node`;
  return {
    cache,
    node,
    nodeFlags: snapshotFlags(node),
    claude: `${modules}/@anthropic-ai/claude-code-linux-${ARCH}/claude`,
    codex: `${modules}/@openai/codex-linux-${ARCH}/vendor/${Deno.build.arch}-unknown-linux-musl/bin/codex`,
    pi: `${modules}/@earendil-works/pi-coding-agent/dist/bundle/cli.js`,
  };
}
