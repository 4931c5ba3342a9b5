import { PareError } from "../../errors.ts";
import type { Session } from "../../model/session.ts";
import type { StoredSession } from "../../model/store.ts";
import { exists } from "../../storage/paths.ts";
import { databaseVersion } from "./database.ts";
import { sessionVersion, type Version } from "./describe.ts";

const TO_A_FILE =
  "For an edit, `pare write-fork --output FILE` writes an export instead; `--explain` gives the stages before it.";
const TIME_LIMIT_MS = 10 * 60 * 1000;

/** Keeps the client off the network, and the user's plugins from starting. */
const QUIET = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  OPENCODE_PURE: "1",
  NO_COLOR: "1",
};

/** Runs `opencode` on the database at `path`, and returns what it printed. */
async function run(args: readonly string[], path: string, cwd?: string): Promise<string> {
  // The client takes its folder from PWD.
  const env = { ...QUIET, OPENCODE_DB: path, PWD: cwd ?? Deno.cwd() }, signal = AbortSignal.timeout(TIME_LIMIT_MS);
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command("opencode", { args: [...args], cwd, env, signal, stdin: "null" }).output();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new PareError("no-client", "only OpenCode may write its database, and `opencode` is not on the PATH");
  }
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
  if (output.success) return stdout;
  const said = (stderr || stdout).replace(/\s+/g, " ").slice(0, 300) || `exit code ${output.code}`;
  throw new PareError("client-failed", `\`opencode ${args.slice(0, 2).join(" ")}\` failed: ${said}`);
}

/** Both products are called `opencode`, and each takes the other's commands for something else. */
async function installedVersion(path: string): Promise<Version> {
  const printed = await run(["--version"], path), major = /(\d+)\.\d+\.\d+/.exec(printed)?.[1];
  if (major === undefined) throw new PareError("client-failed", "`opencode --version` printed no version");
  // A build of another channel calls itself 0.0.0. Only 2.x prints its name first.
  return Number(major) >= 2 || printed.startsWith("opencode") ? 2 : 1;
}

export async function importFile({ path }: StoredSession, written: Session): Promise<void> {
  const version = sessionVersion(written), { cwd = Deno.cwd() } = written.about;
  if (!exists(cwd)) {
    throw new PareError("folder-gone", `OpenCode imports a session in its folder, which is gone: ${cwd}`, TO_A_FILE);
  }
  try {
    const installed = await installedVersion(path);
    if (installed !== version) throw otherVersion(path, version, installed);
    // Without --standalone, 2.x starts a service that outlives it, or asks one that has another database open.
    const command = version === 1 ? ["import"] : ["session", "import", "--standalone"];
    await run([...command, written.path], path, cwd);
  } catch (error) {
    throw error instanceof PareError && !error.hint ? new PareError(error.code, error.message, TO_A_FILE) : error;
  }
}

function otherVersion(path: string, version: Version, installed: Version): PareError {
  const cause = `the session is OpenCode ${version}.x's, and the \`opencode\` on the PATH is ${installed}.x`;
  const isNew = !exists(path) || (installed === 2 && databaseVersion(path) === 1);
  const hint = isNew
    ? "Start OpenCode once, so that it sets up its database. Then try again."
    : `Put ${version}.x first on the PATH. ${TO_A_FILE}`;
  return new PareError("other-version", cause, hint);
}

/** The client also deletes the session's subagents. */
export async function deleteSession({ path, id }: StoredSession): Promise<void> {
  const flags = await installedVersion(path) === 2 ? ["--standalone"] : [];
  await run(["session", "delete", ...flags, id], path);
}
