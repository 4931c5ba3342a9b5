import { dirname, join, normalize } from "../../plumbing/storage/paths.ts";
import { launcherVariables } from "../../scripts/build/launcher_variables.ts";

const made: string[] = [];

function remove(folder: string): void {
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch { /* already gone, or still held by a child on Windows */ }
}

addEventListener("unload", () => made.forEach(remove));

/** An empty folder to use as HOME. It goes at the end of a `using` block, or else when the test file ends. */
export class Scratch {
  readonly path = normalize(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "pare-test-" })));

  constructor() {
    made.push(this.path);
  }

  join(...parts: string[]): string {
    return join(this.path, ...parts);
  }

  /** Writes a file, with its folders, and returns its full path. */
  write(name: string, content: string | Uint8Array, options?: Deno.WriteFileOptions): string {
    const path = this.join(name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content, options);
    return path;
  }

  /** Makes a folder and returns its full path. */
  mkdir(name: string): string {
    Deno.mkdirSync(this.join(name), { recursive: true });
    return this.join(name);
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.join(name));
  }

  /** Every file below `folder`, sorted, as paths from the top of the scratch folder. */
  files(folder = "."): string[] {
    return [...Deno.readDirSync(this.join(folder))]
      .flatMap(({ name, isDirectory }) => isDirectory ? this.files(join(folder, name)) : [join(folder, name)]).sort();
  }

  [Symbol.dispose](): void {
    remove(this.path);
  }
}

/** `using home = scratch();` */
export function scratch(): Scratch {
  return new Scratch();
}

/** The whole environment of a program under test. Every agent's folder and every setting then lies in `home`. */
export function scratchEnv(home: string): Record<string, string> {
  const env = { PATH: Deno.env.get("PATH") ?? "", HOME: home, TZ: "UTC" };
  if (Deno.build.os !== "windows") return env;
  const system = ["SystemRoot", "ComSpec", "PATHEXT", "TEMP"].map((name) => [name, Deno.env.get(name) ?? ""]);
  // No launcher keeps Deno's own files out of the home.
  const deno = launcherVariables(`${import.meta.dirname}/../../dist/pare.d/cache`);
  return { ...env, ...Object.fromEntries(system), ...deno, USERPROFILE: home, PARE_SHELL: "cmd" };
}
