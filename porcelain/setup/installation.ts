import { extensionFolder } from "../../plumbing/agents/shared/extension_folder.ts";
import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { PareError } from "../../plumbing/errors.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import type { Checks, Extension, Obstacle } from "../../plumbing/model/extension.ts";
import type { Addition } from "../../plumbing/model/plan.ts";
import { AtomicFile, removeQuietly } from "../../plumbing/storage/atomic_file.ts";
import { dirname, exists, join, realPath } from "../../plumbing/storage/paths.ts";
import { extensionFiles, type Files } from "../extensions/mod.ts";
import { findProgram, ownCommand } from "./own_command.ts";
import { type ProgramRun, runProgram } from "./run_program.ts";

/** How an extension's report starts if a call of its client has failed. */
const CLIENT_LACKS = "client: ";
const LOADER_MARK = "// Written by `pare setup`. `pare setup --remove` deletes it.\n";

export type Action = "installing" | "removing";

/** pare's extension for one agent on this machine, whether or not it is installed. */
export class Installation {
  readonly folder: string;
  /** A copy of the client's settings from before, to give them back their very bytes. Empty if there were none. */
  readonly #saved: string;

  constructor(readonly agent: Agent, readonly extension: Extension) {
    this.folder = extensionFolder(agent);
    this.#saved = join(dirname(this.folder), "settings-before");
  }

  get hasClient(): boolean {
    return findProgram(this.agent.name) !== undefined;
  }

  get isInstalled(): boolean {
    return exists(this.folder);
  }

  /** Whether its files are those that this pare would write. */
  get isCurrent(): boolean {
    return Object.entries(this.#files()).every(([path, text]) => textOf(join(this.folder, path)) === text);
  }

  /** The words of the client's commands. */
  commands(action: Action): string[][] {
    return this.extension[action]?.(this.folder).map((args) => [this.agent.name, ...args]) ?? [];
  }

  /** Installs it, or brings it up to date. Throws with the client's own words if that refuses. */
  async install(): Promise<void> {
    const settings = this.extension.settingsFile();
    // Codex refuses a folder of its own that does not exist yet.
    Deno.mkdirSync(dirname(settings), { recursive: true });
    if (this.extension.loader) this.#refuseForeignLoader();
    else if (!exists(this.#saved)) write(this.#saved, textOf(settings) ?? "", 0o600);
    for (const [path, text] of Object.entries(this.#files())) {
      write(join(this.folder, path), text, path.startsWith("bin/") ? 0o755 : 0o644);
    }
    if (this.extension.loader) write(settings, LOADER_MARK + this.extension.loader(this.folder), 0o644);
    const refusal = await this.#run("installing");
    if (refusal) throw new PareError("client-refused", refusal);
  }

  /** Throws, and keeps the files, if the client's settings would still name them. */
  async remove(): Promise<void> {
    const settings = this.extension.settingsFile();
    if (!this.extension.loader) await this.#unregister();
    else if (textOf(settings)?.startsWith(LOADER_MARK)) Deno.removeSync(settings);
    removeQuietly(dirname(this.folder), { recursive: true });
  }

  #refuseForeignLoader(): void {
    const path = this.extension.settingsFile();
    if (textOf(path)?.startsWith(LOADER_MARK) !== false) return;
    throw new PareError("file-exists", `${path} is there already, and pare did not write it`);
  }

  async #unregister(): Promise<void> {
    // A client complains of what is gone already, so the settings decide.
    const refusal = await this.#run("removing"), { extension } = this, path = extension.settingsFile();
    const before = textOf(this.#saved) ?? "", text = textOf(path);
    const restored = extension.restored!(text ?? "", before), name = dirname(this.folder).split("/").at(-1)!;
    if (refusal && restored.includes(name) && this.hasClient) throw new PareError("client-refused", refusal);
    if (text !== undefined && restored !== text) {
      if (restored) write(realPath(path), restored, Deno.statSync(path).mode ?? 0o600);
      else Deno.removeSync(path);
    }
  }

  /** Starts the client, and has the extension run pare from there. */
  async check(): Promise<Obstacle | undefined> {
    const again = `Run \`pare setup ${this.agent.name}\`.`, settings = this.extension.settingsFile();
    if (this.extension.loader && !exists(settings)) return { cause: `${settings} is gone`, hint: again };
    const report = join(dirname(this.folder), "check"), cwd = this.folder;
    const checks: Checks = {
      output: async (probe) => (await runProgram(probe, cwd)).stdout,
      loads: async (probe) => {
        await runProgram({ ...probe, env: { ...probe.env, PARE_CHECK: report } }, cwd);
        return exists(report);
      },
    };
    removeQuietly(report);
    const obstacle = await this.extension.check(checks);
    const answer = textOf(report) ?? await this.#shimAnswer();
    removeQuietly(report);
    if (obstacle && !obstacle.pending) return obstacle;
    if (answer.startsWith(CLIENT_LACKS)) {
      const cause = `this ${this.agent.label} lacks what a compaction needs (${answer.slice(CLIENT_LACKS.length)})`;
      return { cause, hint: `Update ${this.agent.label}.` };
    }
    if (/^pare \d/.test(answer)) return obstacle;
    return { cause: `the extension cannot run pare: ${answer.trim()}`, hint: again };
  }

  /** Has the extension's pare trim a small session as a compaction would, with the settings of the current folder. */
  async tryCompaction(): Promise<Obstacle | undefined> {
    const sample = join(dirname(this.folder), "check.jsonl");
    write(sample, sampleSession(this.agent), 0o600);
    const command = this.extension.compactor ? "cat-history" : "pick-stale";
    const { succeeded, stderr } = await this.#runPare([command, "--tool", this.agent.name, sample], Deno.cwd());
    removeQuietly(sample);
    if (succeeded) return undefined;
    const [cause, ...hints] = stderr.trim().split("\n").filter((line) => !line.startsWith("pare: warning"));
    return { cause: `a compaction would fail here: ${cause.replace(/^pare: /, "")}`, hint: hints.join(" ") };
  }

  /** For a client that only lists its hooks. */
  async #shimAnswer(): Promise<string> {
    const { stdout, stderr } = await this.#runPare(["--version"], this.folder);
    return stdout || stderr.replace(/^pare: /, "");
  }

  #runPare(args: readonly string[], cwd: string): Promise<ProgramRun> {
    const command = Deno.build.os === "windows" ? ownCommand() : [join(this.folder, "bin/pare")];
    return runProgram({ argv: [...command, ...args] }, cwd);
  }

  #files(): Files {
    return extensionFiles(this.agent.name, this.folder, ownCommand());
  }

  /** Runs the client's commands, and returns what it said to the first that failed. A removal goes on after that. */
  async #run(action: Action): Promise<string | undefined> {
    let refusal: string | undefined;
    for (const argv of this.commands(action)) {
      // The folder has no project's settings, which could change what a command does.
      const { succeeded, stdout, stderr } = await runProgram({ argv }, dirname(this.folder));
      if (succeeded) continue;
      refusal ??= `\`${shellCommand({ argv })}\` failed: ${(stderr.trim() || stdout.trim()).split("\n")[0]}`;
      if (action === "installing") break;
    }
    return refusal;
  }
}

/** The lines of a session with one prompt, one step and one answer. */
function sampleSession({ format }: Agent): string {
  const additions: Addition[] = [
    { kind: "prompt", text: "Check." },
    { kind: "step", command: "true", output: "Fine." },
    { kind: "answer", text: "Checked." },
  ];
  const time = new Date().toISOString(), id = crypto.randomUUID();
  const records = additions.flatMap((one, at) => format.compose(one, { seed: String(at).repeat(30), time }));
  const lines = format.assemble!(records, { id, origin: id, time, title: "Check", inPlace: false, cwd: Deno.cwd() });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function textOf(path: string): string | undefined {
  return exists(path) ? Deno.readTextFileSync(path) : undefined;
}

function write(path: string, text: string, mode: number): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  using file = new AtomicFile(path, mode & 0o777);
  file.writeText(text);
  file.replace();
}
