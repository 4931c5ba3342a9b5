// What the extensions for Pi and OpenCode have in common: both clients give them Node's modules.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { health } from "./shared.js";

/** The `run` that the functions of shared.js take. */
export function runner(cwd, signal) {
  return ([program, ...args], { stdin, timeoutMs: timeout }) =>
    new Promise((resolve, reject) => {
      const options = { cwd, signal, timeout, killSignal: "SIGKILL", maxBuffer: Infinity, windowsHide: true };
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        if (typeof error?.code === "string") reject(error);
        else if (error?.killed) reject(new Error("timed out"));
        else resolve({ exitCode: error ? error.code ?? error.signal : 0, stdout, stderr });
      });
      // A pare that has failed does not read its input, and its status says so.
      child.stdin.on("error", () => {}).end(stdin);
    });
}

/** The model's shell inherits the client's PATH, and so finds a `pare`. */
export function addPareToPath() {
  const bin = fileURLToPath(new URL("./bin", import.meta.url));
  if (!process.env.PATH?.split(delimiter).includes(bin)) process.env.PATH += delimiter + bin;
}

/** Answers `pare setup`, if that has started the client. `tryCalls` makes the calls that a compaction needs of it. */
export async function answerCheck(tryCalls) {
  const report = process.env.PARE_CHECK;
  if (!report) return;
  try {
    await tryCalls();
    writeFileSync(report, await health(runner()));
  } catch (error) {
    writeFileSync(report, `client: ${error.message}`);
  }
}
