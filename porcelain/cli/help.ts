import { shellWord } from "../../plumbing/agents/shell_command.ts";
import { print } from "../output/print.ts";
import { bold } from "../output/style.ts";
import { type Command, flagName } from "./command.ts";
import { MAIN_ROUTES, OTHER_ROUTES, type Routes } from "./routes.ts";

export function printHelp(all: boolean): void {
  print(
    "pare finds, reads and cuts down the sessions of coding agents:",
    "Claude Code, Codex, Pi, OpenCode, Copilot CLI and Cursor.",
    "",
    bold("Usage"),
    "  pare                      Browse sessions in the terminal",
    "  pare COMMAND [ARGUMENTS]  `pare COMMAND --help` describes each one",
    "  pare --version",
    ...groupLines(MAIN_ROUTES),
    ...all ? groupLines(OTHER_ROUTES) : [],
    "",
    "A SESSION is an id, part of one, or a path. Left out, it is the newest here.",
    "A fork is an edited copy that the agent can resume. Its source stays as it is.",
    ...all ? [] : ["`pare help --all` lists the other commands."],
  );
}

function groupLines(groups: Routes): string[] {
  const width = Math.max(...Object.values(groups).flatMap(Object.keys).map(({ length }) => length)) + 2;
  return Object.entries(groups).flatMap(([group, routes]) => [
    "",
    bold(group),
    ...Object.entries(routes).map(([name, summary]) => `  ${name.padEnd(width)}${summary}`),
  ]);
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
