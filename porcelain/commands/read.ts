import { currentEnd } from "../../plumbing/find/current_end.ts";
import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import { contextTokens } from "../../plumbing/model/context_tokens.ts";
import { wholeLines } from "../../plumbing/model/reference.ts";
import type { Session, SessionFile } from "../../plumbing/model/session.ts";
import { threadSteps } from "../../plumbing/model/steps.ts";
import { messageAt } from "../../plumbing/read/address.ts";
import { currentBranch } from "../../plumbing/read/current_branch.ts";
import { type SentPart, sentParts } from "../../plumbing/read/sent_parts.ts";
import { ConversationReader, momentsOf } from "../../plumbing/recall/whole_conversation.ts";
import { chooseSession, findOptions, loadSession, sessionFlags } from "../cli/choose_session.ts";
import { command, parsedFlag, parseIndex, switchFlag, usageError } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { parseRanges, type Range } from "../edit/ranges.ts";
import { notify } from "../output/notify.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { printLines } from "../output/print.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";
import { followSession } from "../reading/follow_session.ts";
import { type Passage, passagesAround, passagesOf } from "../reading/passages.ts";
import { headerFacts, headerLines, passageLines } from "../reading/reader_lines.ts";
import { hasTerminal } from "../tui/frame/terminal.ts";

/** What is printed first. */
interface Reading {
  readonly session: Session;
  readonly file: SessionFile;
  /** The whole conversation, and the part of it that was asked for. */
  readonly all: readonly Passage[];
  readonly shown: readonly Passage[];
  /** Which part that is, unless it is all. */
  readonly scope?: string;
}

/** Prints the passages that a session has gained. */
type PrintMore = (passages: readonly Passage[]) => void;

const EXCLUSIVE = ["sent markdown html", "follow sent", "follow html", "turn at", "turn follow"];

export default command({
  args: "[SESSION]",
  slipHint,
  description:
    "Prints a session's prompts and answers, turn by turn, with the number of tool steps between them. For a\n" +
    "trimmed fork, it brings back from the sources all that was not dropped. --markdown and --html are for sharing:\n" +
    "they fold the steps, and mask what looks like a secret. Lines are wrapped at the `readingWidth` setting.",
  examples: [
    "pare read 1e0a84da | less",
    "pare read 1e0a84da --turn 7-9 --tools",
    "pare read 1e0a84da --sent",
    "pare read 1e0a84da --html > session.html",
    "pare read --follow",
  ],
  flags: {
    turn: parsedFlag("TURNS", "Only these turns, such as 7 or 7-9,12", parseRanges),
    at: parsedFlag(
      "INDEX",
      "Start at this message, as `search` gives it. A terminal can scroll back from it",
      parseIndex,
    ),
    tools: switchFlag("Open the steps: their commands, diffs and results"),
    sent: switchFlag("Print what the model will get when the session is resumed"),
    follow: switchFlag("Go on printing as the session grows, until Ctrl-C", "f"),
    markdown: switchFlag("Print Markdown to share"),
    html: switchFlag("Print a web page to share: one file that loads nothing"),
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    refuseConflicts(flags);
    const file = await chooseSession(flags, name), session = await loadSession(file, { quiet: flags.follow });
    const target = flags.at === undefined ? undefined : messageAt(session, flags.at);
    const isChosen = turnFilter(session, flags.turn), isShared = flags.markdown || flags.html;
    if (flags.sent) {
      const end = await currentEnd(file, await findOptions(flags));
      if (end !== file) notify(`a fork has superseded this session. For that one: pare read ${end.id} --sent`);
      const parts = sentParts(session).filter(({ message }) => isChosen(message) && message.index >= (flags.at ?? 0));
      return printLines(sentLines(session, parts));
    }
    // Printing the rest would scroll the message out of sight.
    if (target && !isShared && !flags.follow && Deno.stdout.isTerminal() && hasTerminal()) {
      return (await import("../tui/browser/reader_screen.ts")).readAt(file, target.index, flags.tools);
    }
    const moments = await new ConversationReader({ settings: await currentSettings() }).walk(session);
    const opensSteps = flags.tools || isShared;
    const { passages, first } = passagesAround(moments, session, target, { opensSteps });
    const shown = passages.slice(first).filter(isChosen);
    if (flags.turn && !shown.length) throw offBranchError(session, flags.turn);
    const scope = first ? `from @${flags.at} on` : flags.turn && `only ${turnsText(flags.turn)}`;
    const reading = { session, file, all: passages, shown, scope };
    const printMore = isShared ? await share(reading, flags.html) : await show(reading);
    if (flags.follow) await follow(reading, opensSteps, printMore);
  },
});

function slipHint(word: string): string | undefined {
  if (/^@\d+$/.test(word)) return `To start at that message: --at ${word.slice(1)}`;
  if (/^\d[\d,-]*$/.test(word)) return `To read only some turns: --turn ${word}`;
  if (/^(-o|--out(put)?)$|\.(html|md|txt)$/.test(word)) return "To write a file, end the command with: > FILE";
}

function refuseConflicts(flags: Readonly<Record<string, unknown>>): void {
  for (const names of EXCLUSIVE) {
    const [one, other] = names.split(" ").filter((name) => flags[name] !== undefined && flags[name] !== false);
    if (other) throw usageError(`--${one} and --${other} do not go together`);
  }
  if (flags.html && Deno.stdout.isTerminal()) {
    throw usageError("--html prints a web page, which needs a file", "Add this to the command: > session.html");
  }
}

function turnFilter({ turns }: Session, ranges?: readonly Range[]): (one: { readonly turn: number | null }) => boolean {
  if (!ranges) return () => true;
  if (!ranges.length) throw usageError("--turn names no turn", "Ranges look like 5-7,9.");
  // A range may run past the end.
  const missing = ranges.find(({ from }) => from >= turns.length);
  if (missing) {
    const known = turns.length ? `its turns are 0 to ${turns.length - 1}` : "it has none";
    throw usageError(`the session has no turn ${missing.from}: ${known}`);
  }
  return ({ turn }) => turn !== null && ranges.some(({ from, to }) => turn >= from && turn <= to);
}

function turnsText(ranges: readonly Range[]): string {
  const text = ranges.map(({ from, to }) => from === to ? from : `${from}-${to}`).join(",");
  return `${/\D/.test(text) ? "turns" : "turn"} ${text}`;
}

function offBranchError({ turns }: Session, ranges: readonly Range[]): Error {
  const hint = `\`pare read --at @${turns[ranges[0].from].anchor.index}\` shows its start all the same.`;
  return usageError(`the conversation has nothing of ${turnsText(ranges)}, as after a rewind`, hint);
}

async function show({ session, file, all, shown, scope }: Reading): Promise<PrintMore> {
  const width = Math.min((await currentSettings()).readingWidth, terminalWidth(Infinity));
  let previous: Passage | undefined;
  function* linesOf(passages: readonly Passage[]): Generator<string> {
    for (const passage of passages) {
      yield* passageLines(passage, previous, width);
      previous = passage;
    }
  }
  printLines([...headerLines(session, await entryOf(file), all, width), ...scope ? ["", `⋯ ${scope}`] : []]);
  printLines(linesOf(shown));
  return (passages) => printLines(linesOf(passages));
}

async function share({ session, file, all, shown, scope }: Reading, asPage: boolean): Promise<PrintMore> {
  const { Sharing } = await import("../reading/sharing.ts"), sharing = new Sharing(), entry = await entryOf(file);
  const { markdownCover, markdownLines } = await import("../reading/markdown_lines.ts");
  sharing.learn(all);
  const speeches = sharing.speechesOf(shown);
  const cover = sharing.coverOf(entry.title, [...headerFacts(session, entry, all), ...scope ? [scope] : []]);
  if (asPage) printLines((await import("../reading/html_page.ts")).htmlPage(cover, speeches));
  else printLines([...markdownCover(cover), ...speeches.flatMap(markdownLines)]);
  if (cover.masked) notify(`masked what looked like a secret in ${counted(cover.masked, "place")}`);
  return (passages) => {
    sharing.learn(passages);
    printLines(sharing.speechesOf(passages).flatMap(markdownLines));
  };
}

async function follow({ file, session: first }: Reading, opensSteps: boolean, printMore: PrintMore): Promise<void> {
  let from = wholeLines(first);
  for await (const session of followSession(file)) {
    const to = opensSteps ? Math.max(from, finishedLines(session)) : wholeLines(session);
    if (wholeLines(session) < from) {
      notify("the session was rewritten. Following it from its new end.");
      from = wholeLines(session);
      continue;
    }
    const news = currentBranch(session).filter(({ index }) => index >= from && index < to);
    printMore(passagesOf(momentsOf(session, news), session, { goesOn: from > 0, opensSteps }));
    from = to;
  }
}

/** The number of whole lines, up to a call of the last turn that still runs: an open step is printed once, with its result. */
function finishedLines(session: Session): number {
  const lastTurn = session.turns.at(-1)?.number;
  const running = threadSteps(session).find(({ call, outputs }) =>
    call?.block.callId !== undefined && call.message.turn === lastTurn && !outputs.length
  );
  return running?.call?.message.index ?? wholeLines(session);
}

const LABELS = {
  prompt: "Prompt",
  answer: "Answer",
  thinking: "Thinking",
  call: "Call",
  result: "Result",
  image: "Image",
  injected: "Context",
};

/** Each part under a heading, whole and unwrapped. */
function* sentLines(session: Session, parts: Iterable<SentPart>): Generator<string> {
  const tokens = counted(contextTokens(session, session.thread), "token");
  yield bold(`What ${session.agent.label} sends when it resumes this session: about ${tokens}.`);
  yield dim("It adds its system prompt, its tools and notes on the environment, and may put words of its own");
  yield dim("around a summary or a reminder. Thinking goes only to the model that wrote it.");
  for (const part of parts) {
    const { kind, use, call, tool = call?.block.tool ?? "", text } = part;
    const label = plainLine(`${use === "summary" ? "Summary" : LABELS[kind]} ${tool}`);
    yield "";
    yield `${bold(`── ${label}`)}  ${dim(factsOf(session, part))}`;
    if (kind !== "image") yield plain(text) || dim(part.tokens ? "[encrypted]" : "[empty]");
  }
}

function factsOf({ agent }: Session, { kind, text, message, tokens, isUnanswered, call }: SentPart): string {
  const mayBeCut = kind === "result" && text.length > (agent.format.longestResult ?? Infinity);
  return [
    message.turn !== null && `turn ${message.turn}`,
    `@${message.index}`,
    call && call.message !== message && `answers @${call.message.index}`,
    tokens > 0 && counted(tokens, "token"),
    isUnanswered && "it has no result, so the client drops it or says that it was interrupted",
    mayBeCut && "the client may cut its middle",
  ].filter(Boolean).join(" · ");
}
