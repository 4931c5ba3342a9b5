import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import { type Session, type SessionFile, UNREADABLE } from "../../plumbing/model/session.ts";
import { messageAt } from "../../plumbing/read/address.ts";
import { currentBranch } from "../../plumbing/read/current_branch.ts";
import { ConversationReader, momentsOf } from "../../plumbing/recall/whole_conversation.ts";
import { command, parsedFlag, parseIndex, switchFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { chooseSession, loadSession, sessionFlags } from "../cli/open_session.ts";
import { notify } from "../output/notify.ts";
import { printLines } from "../output/print.ts";
import { terminalWidth } from "../output/style.ts";
import { followSession } from "../reading/follow_session.ts";
import { markdownHeader, markdownPassage } from "../reading/markdown_lines.ts";
import { type Passage, passagesAround, passagesOf } from "../reading/passages.ts";
import { headerLines, passageLines } from "../reading/reader_lines.ts";
import { hasTerminal } from "../tui/require_terminal.ts";

export default command({
  args: "[SESSION]",
  description: "Prints the prompts and answers of a session's current branch, with the number of tool steps between\n" +
    "them. For a trimmed fork, it brings back from the sources all that was not dropped. Lines are wrapped at the\n" +
    "`readingWidth` setting.",
  examples: [
    "pare read 1e0a84da | less",
    "pare read 1e0a84da --at @212",
    "pare read --follow",
    "pare read 1e0a84da --markdown > session.md",
  ],
  flags: {
    at: parsedFlag(
      "INDEX",
      "Start at this message, as `search` gives it. A terminal can scroll back from it",
      parseIndex,
    ),
    follow: switchFlag("Go on printing as the session grows, until Ctrl-C", "f"),
    markdown: switchFlag("Print Markdown, unwrapped"),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name), session = await loadSession(file, { quiet: flags.follow });
    const target = flags.at === undefined ? undefined : messageAt(session, flags.at);
    // Printing the rest would scroll the message out of sight.
    if (target && !flags.markdown && !flags.follow && Deno.stdout.isTerminal() && hasTerminal()) {
      return (await import("../tui/read_at.ts")).readAt(file, target.index);
    }
    const width = Math.min((await currentSettings()).readingWidth, terminalWidth(Infinity));
    const [header, body] = flags.markdown ? [markdownHeader, markdownPassage] : [headerLines, passageLines];
    let previous: Passage | undefined;
    const show = (passages: readonly Passage[]): void =>
      printLines(
        passages.values().flatMap((passage) => {
          const lines = body(passage, previous, width);
          previous = passage;
          return lines;
        }),
      );
    const moments = await new ConversationReader({ settings: await currentSettings() }).walk(session);
    const { passages, first } = target
      ? passagesAround(moments, session, target)
      : { passages: passagesOf(moments), first: 0 };
    printLines(header(session, await entryOf(file), passages, width));
    if (first) printLines(["", `⋯ from @${flags.at} on`]);
    show(passages.slice(first));
    if (flags.follow) await follow(file, session, show);
  },
});

async function follow(
  file: SessionFile,
  first: Session,
  show: (news: Passage[]) => void,
): Promise<void> {
  let from = wholeLines(first);
  for await (const session of followSession(file)) {
    if (wholeLines(session) < from) notify("the session was rewritten. Following it from its new end.");
    else show(passagesOf(momentsOf(session, currentBranch(session).filter(({ index }) => index >= from)), from > 0));
    from = wholeLines(session);
  }
}

/** The number of messages, without a last one that the agent is still writing. */
function wholeLines({ messages }: Session): number {
  return messages.length - Number(messages.at(-1)?.type === UNREADABLE);
}
