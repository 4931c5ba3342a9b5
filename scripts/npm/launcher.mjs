#!/usr/bin/env node
// The npm package's command. A package has one for all systems, and on Windows npm can wrap only a Node script.
import { spawn } from "node:child_process";
import { accessSync, constants, existsSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { DENO_FLAGS } from "../../porcelain/setup/deno_flags.ts";
import { launcherVariables } from "../build/launcher_variables.ts";

const folder = dirname(fileURLToPath(import.meta.url));
const { arch, env, platform } = process;

function may(path, access) {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

/** Node takes longer to start than most commands take. So the link that led here now leads to the shell script. */
function bypassNode() {
  const link = process.argv[1], temporary = `${link}.${process.pid}`;
  if (!may(join(folder, "pare"), constants.X_OK)) return;
  try {
    const target = readlinkSync(link);
    if (!target.endsWith("/pare.mjs")) return;
    symlinkSync(target.slice(0, -".mjs".length), temporary);
    renameSync(temporary, link);
  } catch { /* it is no link, or not this user's to change */ }
}

function findDeno() {
  const name = platform === "win32" ? "deno.exe" : "deno";
  if (existsSync(join(folder, name))) return join(folder, name);
  // Windows on Arm runs programs for x64.
  const target = { win32: "win32-x64", linux: `linux-${arch}-glibc` }[platform] ?? `${platform}-${arch}`;
  try {
    return createRequire(import.meta.url).resolve(`@deno/${target}/${name}`);
  } catch {
    console.error("pare: its runtime is missing. Install pare again, with optional dependencies. Linux needs glibc.");
    process.exit(1);
  }
}

function cacheFolder() {
  // Windows calls every folder writable.
  if (platform === "win32" && env.LOCALAPPDATA) return join(env.LOCALAPPDATA, "pare-cache");
  if (may(join(folder, "pare.d"), constants.W_OK)) return join(folder, "pare.d/cache");
  return join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pare");
}

if (platform !== "win32") bypassNode();
const variables = { ...env };
for (const [name, value] of Object.entries(launcherVariables(cacheFolder()))) {
  variables[`PARE_OUTER_${name}`] = env[name] ?? "";
  variables[name] = value;
}
const args = ["run", ...DENO_FLAGS, join(folder, "pare.d/main.js"), ...process.argv.slice(2)];
const child = spawn(findDeno(), args, { env: variables, stdio: "inherit" });
// The terminal sends Ctrl-C to both processes.
process.on("SIGINT", () => {});
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
