// deno task test [PATH...] [FLAGS of deno test]
// Runs the tests under tests/ and the examples in doc comments, or only the tests in the given paths.
// Files run side by side: one more than there are cores, since many wait for a client, or DENO_JOBS of them.
//   --end-to-end  Only the tests that start pare as a process, which is the executable in PARE_BIN
//   --rehearsal   The same, against a rehearsal build and with no Deno on the PATH
//   --windows     The tests whose outcome can depend on the system, in Deno for Windows under Wine
//   --short       With one of those two, only a selection that covers each way in which pare meets the system
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { join, relative, resolve } from "pathe";
import { VERSION } from "../porcelain/version.ts";
import { rehearse } from "./release/rehearse.ts";
import { ROOT, sourceFiles } from "./source_files.ts";

/** What no shim can give the rehearsal's Deno, each with the sign that a test file needs it. */
const BEYOND_REHEARSAL = {
  "SQLite": /vscdb|opencode_database|"opencode1?"|endsWith\("\.db"\)/,
  "zstd": /\.zst\b/,
  "permission log": /DENO_AUDIT_PERMISSIONS/,
  "way to join a child's stdout to stderr": /"--resume", "--json"/,
  "way to cancel a read of the terminal": /\bended\(tmux/,
};

/** Slow tests that only compute. */
const SAME_ON_WINDOWS = /(properties|fuzz)_test\.ts$|^tests\/plumbing\/tokens\//;

/** What `--short` leaves of the rehearsal and of the Windows tests. */
const SHORT = {
  rehearsal: /commands\/(trim|info|search|handoff|setup)_test|tui\/editor_test|clients\/claude_test/,
  windows: /storage\/|letter_case_test|commands\/(trim|resume|rm|locating|setup)_test|faults\/surroundings_test/,
};
/** These take longest, so they start first. */
const SLOW = /^tests\/(clients|ship|faults)\//;

/** For what calls the library in its own process, which must not meet the user's sessions or state. */
const EMPTY_HOME = "--preload=./tests/support/empty_home.ts";

const read = (path: string): string => Deno.readTextFileSync(join(ROOT, path));
const totals = { passed: 0, failed: 0, skipped: 0 }, failures: string[] = [];

/** Runs `deno test`. A `quiet` run prints its output at the end, in one piece. */
async function denoTest(args: readonly string[], quiet = false): Promise<void> {
  const report = Deno.makeTempFileSync({ suffix: ".xml" }), output = quiet ? "piped" : "inherit";
  const words = ["test", "-A", `--junit-path=${report}`, ...args];
  const outcome = await new Deno.Command(Deno.execPath(), { args: words, stdout: output, stderr: output }).output();
  if (quiet) {
    console.log([outcome.stderr, outcome.stdout].map((bytes) => new TextDecoder().decode(bytes)).join("").trim());
  }
  const cases = Deno.readTextFileSync(report).split("<testcase ").slice(1);
  Deno.removeSync(report);
  const failed = cases.filter((xml) => /<(failure|error)\b/.test(xml)).length;
  const skipped = cases.filter((xml) => xml.includes("<skipped")).length;
  totals.passed += cases.length - failed - skipped;
  totals.skipped += skipped;
  // A file that does not load fails the run without being a test.
  totals.failed += failed || Number(!outcome.success);
  if (!outcome.success) failures.push(args.at(-1)!);
}

/** One process a file. Under `deno test --parallel` the files would share an environment, and some change HOME. */
function runsOf(files: readonly string[], flags: readonly string[]): string[][] {
  return files.toSorted((a, b) => Number(SLOW.test(b)) - Number(SLOW.test(a))).map((file) => {
    const home = file.startsWith("tests/plumbing/") ? [EMPTY_HOME] : [];
    return ["--no-check", ...home, ...flags, file];
  });
}

async function testSideBySide(runs: readonly string[][]): Promise<void> {
  const waiting = runs.values(), jobs = Number(Deno.env.get("DENO_JOBS")) || navigator.hardwareConcurrency + 1;
  const work = async (): Promise<void> => {
    for (const args of waiting) await denoTest(args, runs.length > 1);
  };
  await Promise.all(Array.from({ length: jobs }, work));
}

function testsIn(path: string): string[] {
  if (Deno.statSync(path).isFile) return [path];
  return sourceFiles(relative(ROOT, resolve(path))).filter((file) => file.endsWith("_test.ts"));
}

/** The test files that start pare as a process. Those under tests/ship/ build executables of their own. */
function endToEndFiles(): string[] {
  return testsIn("tests").filter((path) => !path.startsWith("tests/ship/") && read(path).includes("/run_pare.ts"));
}

function selection(files: string[], short: RegExp): string[] {
  return Deno.args.includes("--short") ? files.filter((path) => short.test(path)) : files;
}

function canRehearse(path: string): boolean {
  const lack = Object.entries(BEYOND_REHEARSAL).find(([, sign]) => sign.test(read(path)))?.[0];
  if (lack) console.warn(`Not rehearsed, as that Deno has no ${lack}: ${path}`);
  return !lack;
}

async function useRehearsal(): Promise<void> {
  const folder = join(ROOT, "dist/rehearsal"), program = join(folder, "pare");
  await rehearse("linux-x64", { version: VERSION, url: "" }, join(folder, "bundle"), program);
  const path = Deno.env.get("PATH")!.split(delimiter).filter((entry) => !existsSync(join(entry, "deno")));
  Deno.env.set("PATH", path.join(delimiter));
  Deno.env.set("PARE_BIN", program);
}

/** Has this script run the tests under Wine, and ends as that does. */
function testOnWindows(paths: readonly string[], flags: readonly string[]): never {
  const all = testsIn("tests").filter((path) => !SAME_ON_WINDOWS.test(path));
  const files = paths.length ? paths : selection(all, SHORT.windows);
  const args = ["run", "-A", "scripts/test.ts", ...files, ...flags];
  const wine = new Deno.Command(join(ROOT, ".ci/wine"), { args, stdout: "inherit", stderr: "inherit" });
  Deno.exit(wine.outputSync().code);
}

if (Deno.args.includes("--rehearsal")) await useRehearsal();
const args = Deno.args.filter((arg) => arg !== "--short").flatMap((arg) => {
  if (arg === "--rehearsal") return selection(endToEndFiles(), SHORT.rehearsal).filter(canRehearse);
  return arg === "--end-to-end" ? endToEndFiles() : arg;
});
const isPath = (arg: string, at: number): boolean => args[at - 1] !== "--filter" && existsSync(arg);
const paths = args.filter(isPath), flags = args.filter((arg, at) => !isPath(arg, at));
if (flags.includes("--windows")) testOnWindows(paths, flags.filter((flag) => flag !== "--windows"));
const examples = paths.length ? [] : [["--doc", EMPTY_HOME, ...flags, "mod.ts", "plumbing"]];
await testSideBySide([...examples, ...runsOf((paths.length ? paths : ["tests"]).flatMap(testsIn), flags)]);
for (const path of failures) console.log(`FAILED in ${path}`);
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ""}`);
Deno.exit(totals.failed ? 1 : 0);
