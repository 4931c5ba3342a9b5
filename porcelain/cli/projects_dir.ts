const FLAG = "--projects-dir";

/** The folder of Claude Code projects that the command is confined to, if one was named. */
export let projectsDir: string | undefined;

/** Takes cc-session's `--projects-dir DIR`, which may stand before or after the command, out of the arguments. */
export function takeProjectsDir(args: readonly string[]): readonly string[] {
  const at = args.findIndex((arg) => arg === "--" || arg === FLAG || arg.startsWith(`${FLAG}=`));
  const joined = args[at]?.startsWith(`${FLAG}=`);
  if (!joined && (args[at] !== FLAG || at + 1 === args.length)) return args;
  projectsDir = joined ? args[at].slice(FLAG.length + 1) : args[at + 1];
  return args.toSpliced(at, joined ? 1 : 2);
}
