import { command, switchFlag, usageError } from "../cli/command.ts";
import { complete } from "../completions/complete.ts";
import bash from "../completions/pare.bash" with { type: "text" };
import fish from "../completions/pare.fish" with { type: "text" };
import zsh from "../completions/pare.zsh" with { type: "text" };
import { print, writeOut } from "../output/print.ts";

const SCRIPTS = new Map([["bash", bash], ["zsh", zsh], ["fish", fish]]);

async function printCompletion(words: readonly string[]): Promise<void> {
  const completion = await complete(words);
  if (completion === "files") print(":files");
  else print(...completion.map((candidate) => candidate.filter(Boolean).join("\t")));
}

export default command({
  args: "bash|zsh|fish [WORD...]",
  description:
    "Prints a script that completes commands, flags, their values and session ids. The script asks pare each\n" +
    "time, so it stays right after an update.",
  examples: [
    'eval "$(pare completions bash)"   # in ~/.bashrc',
    'eval "$(pare completions zsh)"    # in ~/.zshrc, after compinit',
    "pare completions fish > ~/.config/fish/completions/pare.fish",
  ],
  flags: { complete: switchFlag("For the scripts: print what the last WORD could become") },
  run(flags, [shell, ...words]): void | Promise<void> {
    const script = SCRIPTS.get(shell);
    if (!script) throw usageError(`"${shell}" is not one of ${[...SCRIPTS.keys()].join(", ")}`);
    if (flags.complete) return printCompletion(words);
    if (words.length) throw usageError(`unexpected argument "${words[0]}"`);
    writeOut(script);
  },
});
