import { shellWord } from "../../plumbing/agents/shell_command.ts";
import { isLocatable } from "../../plumbing/find/find_session.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import type { SessionFlags } from "../cli/choose_session.ts";
import { currentSettings } from "../cli/current_settings.ts";

/** Writes out `pare COMMAND [ARGUMENT] SESSION [FLAG…]` for one session, quoted for the shell. */
export type CommandLine = (before: readonly string[], after?: readonly string[]) => string;

/** The session's path, with its id if the file holds several. It means the same in any folder. */
export function pathWord({ agent, path, id }: SessionFile): string {
  return id === undefined || agent.store.identify(path).id !== undefined ? path : `${path}#${id}`;
}

/** `pare` with these words, quoted for the shell, and with `--tool` if that was given and decides anything. */
export function pareCommand(words: readonly string[], { tool }: SessionFlags = {}): string {
  const toolWords = tool && tool !== "auto" ? ["--tool", tool] : [];
  return ["pare", ...words, ...toolWords].map((word) => shellWord(word)).join(" ");
}

/** Commands about the session that `name` stands for. */
export function commandLine(name: string, flags: SessionFlags): CommandLine {
  return (before, after = []) => pareCommand([...before, name, ...after], flags);
}

/** Commands for a person to paste. They name the session as it was typed, else by its id, else by its path. */
export async function hintLine(file: SessionFile, flags: SessionFlags, argument?: string): Promise<CommandLine> {
  const settings = await currentSettings();
  // The pasted command would not look in that folder.
  if (settings.projectsDir !== undefined) return commandLine(pathWord(file), flags);
  const typed = argument ?? flags.session;
  if (typed !== undefined && !typed.startsWith("-")) return commandLine(typed, flags);
  return commandLine(file.id && isLocatable(file, settings) ? file.id : pathWord(file), flags);
}
