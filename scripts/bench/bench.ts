import { basename, dirname, join, resolve } from "pathe";
import { ROOT } from "../source_files.ts";
import { type AgentName, writeHome, writeSession } from "./generate/write_session.ts";
import { buildFormer, installPeer } from "./rivals.ts";

/** Real inputs and programs, in place of the generated ones and the defaults. */
export interface Choices {
  readonly small?: string;
  readonly large?: string;
  readonly codex?: string;
  readonly pi?: string;
  readonly home?: string;
  readonly word?: string;
  readonly huge?: boolean;
  readonly python?: string;
  readonly peer?: string;
  readonly former?: string;
  readonly installed?: readonly string[];
}

/** A file or folder to work on, made at first use. */
export interface Input {
  readonly name: string;
  path(): string;
}

/** The inputs and programs of one run. All that it writes lies in one temporary folder. */
export class Bench implements Disposable {
  readonly folder: string = Deno.makeTempDirSync({ prefix: "pare-bench-" });
  /** Holds nothing between runs. It is the HOME of every program that needs no other. */
  readonly emptyHome: string = join(this.folder, "empty");
  readonly pare: string = join(ROOT, "dist/pare");
  /** What to search for. */
  readonly word: string;
  /** Whether to run the cases that need gigabytes of disk. */
  readonly huge: boolean;
  readonly python: string;
  readonly installed: readonly string[];
  readonly small: Input;
  readonly large: Input;
  readonly codex: Input;
  readonly pi: Input;
  /** A home folder with many sessions. It is only read. */
  readonly home: Input;
  /** The peer's script, and the launcher of pare 0.1. */
  readonly peer: Input;
  readonly former: Input;

  constructor(choices: Choices) {
    Deno.mkdirSync(this.emptyHome);
    // One of the made-up names, which few generated sessions hold.
    this.word = choices.word ?? "corvexlum";
    this.huge = choices.huge ?? false;
    this.python = choices.python?.includes("/") ? resolve(choices.python) : choices.python ?? "python3";
    this.installed = (choices.installed ?? []).map((path) => resolve(path));
    this.small = this.session("small", "claude", 3.5e6, choices.small);
    this.large = this.session("large", "claude", 50e6, choices.large);
    this.codex = this.session("Codex", "codex", 3.5e6, choices.codex);
    this.pi = this.session("Pi", "pi", 3.5e6, choices.pi);
    this.peer = this.input("peer", (folder) => choices.peer ? resolve(choices.peer) : installPeer(folder));
    this.former = this.input("0.1", (folder) => choices.former ? resolve(choices.former) : buildFormer(folder));
    this.home = this.input("home", (folder) => {
      if (choices.home) return resolve(choices.home);
      writeHome(folder, 2000);
      return folder;
    });
  }

  /** An input that `make` writes into a new folder, returning its path. */
  input(name: string, make: (folder: string) => string): Input {
    let path: string | undefined;
    return { name, path: () => path ??= make(Deno.makeTempDirSync({ dir: this.folder })) };
  }

  /** A generated session, or a copy of a real one, so that no fork is ever written beside the original. */
  session(name: string, agent: AgentName, bytes: number, real?: string): Input {
    return this.input(name, (home) => {
      const generated = writeSession(home, agent, real ? 0 : bytes);
      if (!real) return generated;
      Deno.removeSync(generated);
      // Claude Code's sessions are known by their files' names, which the peer wants to be UUIDs.
      const copy = agent === "claude" ? generated : join(dirname(generated), basename(real));
      Deno.writeFileSync(copy, Deno.readFileSync(real));
      return copy;
    });
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.folder, { recursive: true });
  }
}
