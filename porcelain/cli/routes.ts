import type { Command } from "./command.ts";

/** Every command with its one-line summary, in the groups that `--help` shows. */
export const ROUTES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Start here": {
    "setup": "Make a trim your agent's own compaction",
    "trim": "Fork a session with old tool traffic folded into logs",
    "search": "Find a session by what was said in it",
    "handoff": "Carry a session to another agent, trimmed",
    "redact": "Mask a secret in every session, history and snapshot",
  },
  "Find and read": {
    "list": "List sessions, or the messages of one",
    "read": "Read a session's prompts and answers",
    "resume": "Start a session's agent on it, in its folder",
    "info": "Show a session's counts and where its context goes",
    "heatmap": "Rank a session's turns by weight",
    "show": "Print a session's messages with their indices",
    "recall": "Print or search what a trim folded",
  },
  "Cut by hand": {
    "delete": "Remove whole turns",
    "cut": "Remove messages, after showing the diff",
    "pick": "Mark what to remove in the terminal UI",
    "suggest": "Rank the messages that are worth cutting",
    "diff": "Show what a fork lost",
  },
  "Mend, clean up and undo": {
    "fsck": "Report what would break or shorten a resume",
    "repair": "Mend what fsck finds, in a fork",
    "rm": "Remove sessions, after a snapshot",
    "gc": "Show what pare holds, and free what nothing needs",
    "rollback": "Undo an edit in place or a removal",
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
export const SUMMARIES: ReadonlyMap<string, string> = new Map(Object.values(ROUTES).flatMap(Object.entries));

/** Loads one command, and with it only the code that it needs. */
export async function loadCommand(name: string): Promise<Command> {
  const module: { default: Command } = await import(`../commands/${name.replaceAll("-", "_")}.ts`);
  return module.default;
}
