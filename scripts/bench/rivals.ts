// The programs that pare is timed against: the fastest peer, and its own first release.
import { basename, join } from "pathe";
import { ROOT } from "../source_files.ts";
import type { Bench, Input } from "./bench.ts";
import type { Measure } from "./case.ts";
import { pareOn, tidily } from "./measures.ts";
import { run } from "./run.ts";

const PEER = "ccs-cloner@0.5.0";
const FORMER = "c6ffcc5";

/** Installs the peer from npm, and returns its script. */
export function installPeer(folder: string): string {
  prepare(folder, "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", PEER);
  return join(folder, "node_modules/ccs-cloner/dist/cli.js");
}

/** Builds pare 0.1 from this repository's history, and returns its launcher. */
export function buildFormer(folder: string): string {
  prepare(folder, "git", "clone", "--quiet", "--no-checkout", ROOT, ".");
  prepare(folder, "git", "checkout", "--quiet", FORMER);
  prepare(folder, Deno.execPath(), "task", "build");
  return join(folder, "dist/pare");
}

function prepare(cwd: string, program: string, ...args: string[]): void {
  const { success, stderr } = new Deno.Command(program, { args, cwd, stdin: "null" }).outputSync();
  if (!success) throw new Error(`${program} ${args[0]} failed: ${new TextDecoder().decode(stderr).split("\n")[0]}`);
}

/** The peer's time to strip a session of its tool traffic. It runs without a network, which takes Linux. */
export function peerOn(bench: Bench, session: Input): Measure {
  const take = (path: string): number => {
    const home = path.slice(0, path.indexOf("/.claude/")), id = basename(path, ".jsonl");
    const peer = ["node", bench.peer.path(), "clone", id, "--strip-tools", "--json"];
    const { ms, stdout } = run(bench, ["unshare", "--map-root-user", "--net", ...peer], { home, capture: true });
    if (!JSON.parse(stdout).operationSucceeded) throw new Error("the peer made no clone");
    return ms;
  };
  return { name: `${PEER} (${session.name})`, take: () => tidily(bench, session, take) };
}

export function formerPareOn(bench: Bench, command: string, session: Input): Measure {
  const { name } = pareOn(bench, command, session);
  return { name: `${FORMER} ${name}`, take: () => pareOn(bench, command, session, bench.former.path()).take() };
}
