import { WINDOWS } from "../support/lacks.ts";
import { PARE_COMMAND } from "../support/run_pare.ts";
import { type Scratch, scratchEnv } from "../support/scratch.ts";

/** Starts pare without waiting for it. */
export function start(home: Scratch, args: readonly string[], stdin?: string): Deno.ChildProcess {
  const child = new Deno.Command(PARE_COMMAND[0], {
    args: [...PARE_COMMAND.slice(1), ...args],
    cwd: home.path,
    clearEnv: true,
    env: scratchEnv(home.path),
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  return child;
}

/** Waits until pare has begun to write in `folder`, or has ended. */
export async function untilWriting(child: Deno.ChildProcess, folder: string): Promise<void> {
  let ended = false;
  child.status.then(() => ended = true);
  const begun = () => [...Deno.readDirSync(folder)].some(({ name }) => name.startsWith(`.pare-${child.pid}-`));
  while (!ended && !begun()) await new Promise((resolve) => setTimeout(resolve));
}

/** Waits for its end. Windows has no signals: a killed process ends with a failure, and has not said why. */
export async function wasKilled(child: Deno.ChildProcess): Promise<boolean> {
  const { signal, success, stderr } = await child.output();
  return signal === "SIGKILL" || (WINDOWS && !success && !/^pare: (?!warning)/m.test(new TextDecoder().decode(stderr)));
}
