import { splitProjectsDir } from "./cli/split_projects_dir.ts";
import { reportError } from "./output/notify.ts";
import { print } from "./output/print.ts";
import { VERSION } from "./version.ts";

// Asking for a file that is not there throws, and the first stack trace makes V8 parse the code again: 5 ms.
if (!Deno.env.get("PARE_DEBUG")) Error.stackTraceLimit = 0;

async function route([name, ...args]: readonly string[]): Promise<void> {
  if (name === "--version" || name === "-V") return print(`pare ${VERSION}`);
  if (name === "help" && args.length && !args[0].startsWith("-")) return route([args[0], "--help"]);
  if (name === undefined && Deno.stdin.isTerminal() && Deno.stdout.isTerminal()) {
    return (await import("./tui/browser/browser_screen.ts")).browse();
  }
  if (name === undefined || ["help", "--help", "-h"].includes(name)) {
    return (await import("./cli/help.ts")).printHelp(args.includes("--all"));
  }
  return (await import("./cli/run_command.ts")).runCommand(name, args);
}

// Left to end by itself, Deno waits for the compiler's threads and frees the heap piece by piece.
route(splitProjectsDir(Deno.args).rest).then(() => Deno.exit(), reportError);
