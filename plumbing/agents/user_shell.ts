import { env } from "../storage/user_folders.ts";

const SHELLS = ["posix", "powershell", "cmd"] as const;

/** The language of a printed command. */
export type Shell = typeof SHELLS[number];

/** The shell that a printed command will be pasted into: `PARE_SHELL`, or else the one that the variables point to. */
export function userShell(variable: typeof env = env, os: typeof Deno.build.os = Deno.build.os): Shell {
  const chosen = SHELLS.find((name) => name === variable("PARE_SHELL"));
  if (chosen) return chosen;
  const login = variable("SHELL");
  if (login) return /(pwsh|powershell)(\.exe)?$/i.test(login) ? "powershell" : "posix";
  // Git Bash sets MSYSTEM.
  if (os !== "windows" || variable("MSYSTEM")) return "posix";
  // PowerShell puts the user's own modules first. PROMPT is cmd's, but is also set when PowerShell runs a batch file.
  const [modules] = (variable("PSModulePath") ?? "").split(";");
  const inPowerShell = /PowerShell\\Modules\\?$/i.test(modules) && !/\\Program Files\\/i.test(modules);
  return variable("PROMPT") && !inPowerShell ? "cmd" : "powershell";
}
