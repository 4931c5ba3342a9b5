import { userShell } from "../../plumbing/agents/user_shell.ts";

/** `hint`, for a missing argument. PowerShell takes `@32` for a variable's name, and passes nothing in its place. */
export function lostIndexHint(hint: string): string {
  return userShell() === "powershell" ? `${hint} In PowerShell, quote an index: '@32'.` : hint;
}
