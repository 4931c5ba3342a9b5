import { shellWord } from "../../plumbing/agents/shell_command.ts";
import { print } from "../output/print.ts";
import { bold } from "../output/style.ts";
import { type Command, flagName } from "./command.ts";
import { ROUTES } from "./routes.ts";

export function printHelp(): void {
  const [first, ...others] = Object.entries(ROUTES).map(([group, routes]) => [
    "",
    bold(group),
    ...Object.entries(routes).map(([name, summary]) => `  ${name.padEnd(14)}${summary}`),
  ]);
  print(
    "pare finds, reads and cuts down the sessions of coding agents:",
    "Claude Code, Codex, Pi, OpenCode, Copilot CLI and Cursor.",
    "",
    bold("Usage"),
    "  pare                      Browse sessions in the terminal UI",
    "  pare COMMAND [ARGUMENTS]  `pare COMMAND --help` describes each one",
    "  pare --version",
    ...first,
    "",
    bold("Examples"),
    "  pare setup                From now on, the agent's compaction is a trim",
    "  pare trim --resume        Go on in a small fork of the newest session here",
    "  pare search flaky login   Find a session",
    ...others.flat(),
  );
}

export function printCommandHelp(name: string, { args, description, examples, flags }: Command): void {
  const rows = Object.entries(flags).map(([key, { alias, placeholder, brief }]) => ({
    form: [alias && `-${alias},`, flagName(key), placeholder].filter(Boolean).join(" "),
    brief,
  }));
  const width = Math.min(24, Math.max(0, ...rows.map(({ form }) => form.length)));
  const gap = (form: string): string => form.length > width ? `\n  ${" ".repeat(width)}` : "";
  print(
    `${bold("Usage:")} ${["pare", name, args, rows.length && "[FLAGS]"].filter(Boolean).join(" ")}`,
    "",
    description,
    ...rows.length ? ["", bold("Flags")] : [],
    ...rows.map(({ form, brief }) => `  ${form.padEnd(width)}${gap(form)}  ${brief}`),
    "",
    bold("Examples"),
    ...examples.map((example) => `  ${example.replace(/@\d\S*/g, (indices) => shellWord(indices))}`),
  );
}
