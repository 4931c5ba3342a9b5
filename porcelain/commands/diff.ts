import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { diffSessions, type Loss, type SessionDiff } from "../../plumbing/read/diff_sessions.ts";
import { findOrigin } from "../../plumbing/recall/find_origin.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { chooseSession, findOptions, loadSession, openSession, sessionFlags } from "../cli/open_session.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { type Clipper, lineClipper } from "../output/line_clipper.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJsonEndingIn, printLines } from "../output/print.ts";
import { bold, cyan, dim, red, type Style, terminalWidth, yellow } from "../output/style.ts";

const STYLES: Readonly<Record<Loss["change"], Style>> = { removed: red, folded: cyan, shortened: yellow };
/** The columns before the preview. */
const FIGURES_WIDTH = 39;

export default command({
  args: "[FORK] [OTHER]",
  description:
    "Shows what a fork lost against the session that it was made from, or against OTHER: each message that was\n" +
    "removed, folded or shortened, with its index there and the context that this saves. What either session has\n" +
    "gained since is no loss. A session that was edited in place is compared with its latest snapshot.",
  examples: ["pare diff 7c41b2e9", "pare diff 7c41b2e9 1e0a84da --json"],
  flags: {
    all: switchFlag("Also list bookkeeping lines, and the history that a trim left behind"),
    json: jsonFlag,
    ...sessionFlags,
  },
  async run(flags, [name, otherName]): Promise<void> {
    const fork = await openSession(flags, name);
    const origin = await loadSession(
      otherName === undefined
        ? await findOrigin(fork, await findOptions(flags))
        : await chooseSession({ tool: flags.tool }, otherName),
    );
    const diff = diffSessions(fork, origin);
    if (flags.json) printJsonEndingIn(diff, "lost");
    else printLines(report(origin, diff, flags.all, await lineClipper()));
  },
});

function* report(origin: Session, diff: SessionDiff, all: boolean, clip: Clipper): Generator<string> {
  const { lost } = diff, shown = all ? lost : worthListing(origin, lost), width = terminalWidth() - FIGURES_WIDTH;
  yield* summary(diff);
  yield "";
  yield bold(`--- ${plainLine(diff.origin_path)}`);
  yield bold(`+++ ${plainLine(diff.path)}`);
  if (shown.length) yield dim("         in origin  role       context");
  for (const { change, index, role, live, context_tokens } of shown) {
    const saved = live ? grouped(context_tokens) : "not live";
    const preview = plainLine(subjectPreview(origin, origin.messages[index], Math.max(30, width)));
    const figures = `${`@${index}`.padStart(9)}  ${role.padEnd(9)} ${saved.padStart(8)}`;
    yield `${STYLES[change](change.padEnd(9))}${figures}  ${clip(preview, FIGURES_WIDTH)}`;
  }
  if (shown.length < lost.length) {
    yield dim(`and ${counted(lost.length - shown.length, "line")} that a resume does not send: --all lists them`);
  }
}

function* summary(diff: SessionDiff): Generator<string> {
  const byChange = Map.groupBy(diff.lost, ({ change }) => change as string);
  const counts = Object.keys(STYLES).filter((name) => byChange.has(name))
    .map((name) => `${grouped(byChange.get(name)!.length)} ${name}`);
  yield counts.length
    ? `Messages: ${counts.join(", ")}, which held ${counted(diff.lost_context_tokens, "token")} of context`
    : "The fork has lost nothing.";
  const [before, after] = [diff.context_tokens_before, diff.context_tokens_after].map(grouped);
  yield `Context now: ${before} tokens in the origin, ${bold(after)} in the fork`;
  for (const [side, count] of [["origin", diff.origin_continued], ["fork", diff.fork_continued]] as const) {
    if (count) yield dim(`The ${side} has gone on for ${counted(count, "message")} since.`);
  }
}

/** Messages with content. Those that are not live count only if they were picked: a trim leaves them all behind. */
function worthListing({ messages }: Session, lost: readonly Loss[]): Loss[] {
  const speaks = ({ index }: Pick<Loss, "index">): boolean => messages[index].blocks.length > 0;
  const history = (list: readonly Pick<Loss, "index" | "live" | "role">[]): number =>
    list.filter((one) => !one.live && one.role !== "system" && speaks(one)).length;
  const picked = history(lost) < history(messages) / 2 || !lost.some(({ live }) => live);
  return lost.filter((loss) => speaks(loss) && (loss.live || (picked && loss.role !== "system")));
}
