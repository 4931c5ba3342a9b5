const FLAG = "--projects-dir";

/**
 * Takes cc-session's `--projects-dir DIR` out of the arguments. It may stand before or after the command, and confines
 * that to one folder of Claude Code projects.
 */
export function splitProjectsDir(args: readonly string[]): { projectsDir?: string; rest: readonly string[] } {
  for (const [at, arg] of args.entries()) {
    if (arg === "--") break;
    if (arg.startsWith(`${FLAG}=`)) return { projectsDir: arg.slice(FLAG.length + 1), rest: args.toSpliced(at, 1) };
    if (arg === FLAG && at + 1 < args.length) return { projectsDir: args[at + 1], rest: args.toSpliced(at, 2) };
  }
  return { rest: args };
}
