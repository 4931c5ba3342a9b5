import type { Command } from "./command.ts";

/** Commands with their one-line summaries, by group. */
export type Routes = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** What `--help` shows. Messages point only to these. */
export const MAIN_ROUTES: Routes = {
  "Keep sessions small": {
    "cost": "Show what sessions cost and why, and what pare would save",
    "setup": "Let pare compact inside your agent, when it pays",
    "trim": "Make a small fork of a session, with all that was said",
    "recall": "Print or search what was folded away",
  },
  "Find, read and share": {
    "list": "List sessions",
    "search": "Find a session by what was said in it",
    "read": "Read or export a session, or see what the model will get",
    "info": "Show what fills a session's context, and what to cut",
    "resume": "Start a session's agent on it, in its folder",
  },
  "Change": {
    "cut": "Remove turns or steps, in a fork",
    "handoff": "Carry a session to another agent",
    "repair": "Mend a session that will not resume, in a fork",
    "redact": "Mask a secret everywhere on disk",
    "rm": "Remove sessions",
    "undo": "Take back pare's last edit",
  },
};

/** What `help --all` adds. */
export const OTHER_ROUTES: Routes = {
  "More ways to look": {
    "show": "Print a session's messages with their indices",
    "heatmap": "Rank all of a session's turns by weight",
    "suggest": "Rank all the messages that are worth cutting",
    "diff": "Show what a fork lost",
    "fsck": "Report what would break or shorten a resume",
  },
  "More ways to change": {
    "delete": "Remove the turns that hold some messages, without asking",
    "pick": "Mark what to remove in the terminal UI",
    "rollback": "Restore a session from any snapshot",
    "gc": "Show what pare holds, and free what nothing needs",
  },
  "Plumbing (NDJSON, for scripts)": {
    "ls-sessions": "One record for each session",
    "ls-turns": "One record for each turn",
    "ls-blocks": "One record for each block",
    "cat-msg": "One record for each message, with its text",
    "pick-stale": "The edits that trim would request",
    "pick-repairs": "The edits that repair would request",
    "pair-closure": "Widen a selection until nothing dangles",
    "relink": "Add the repairs that the agent needs to a plan",
    "write-fork": "Apply a plan",
    "cat-history": "The history that a compaction or a plan would leave",
    "advise-compaction": "Whether a compaction pays now",
    "answer-hook": "Reply to one event of an agent's hooks",
  },
  "About pare": {
    "agent-guide": "Print the guide for an agent that drives pare",
    "ping": "Check the model endpoint that --llm uses",
    "update": "Replace the installed binary",
    "completions": "Print the completion script for bash, zsh or fish",
  },
};

/** The summaries by command name. */
export const SUMMARIES: ReadonlyMap<string, string> = new Map(
  Object.values({ ...MAIN_ROUTES, ...OTHER_ROUTES }).flatMap(Object.entries),
);

/** Loads one command, and with it only the code that it needs. */
export async function loadCommand(name: string): Promise<Command> {
  const module: { default: Command } = await import(`../commands/${name.replaceAll("-", "_")}.ts`);
  return module.default;
}
