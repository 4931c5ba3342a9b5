import type { Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { type BareLoss, compareSessions, type Comparison, withText } from "../../plumbing/read/diff_sessions.ts";
import { findOrigin } from "../../plumbing/recall/find_origin.ts";
import { chooseSession, findOptions, loadChosen, loadSession, sessionFlags } from "../cli/choose_session.ts";
import { command, jsonFlag, switchFlag } from "../cli/command.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJsonEndingIn, printLines } from "../output/print.ts";
import { bold, type Clipper, cyan, dim, lineClipper, red, type Style, terminalWidth, yellow } from "../output/style.ts";

const STYLES: Readonly<Record<BareLoss["change"], Style>> = { removed: red, folded: cyan, shortened: yellow };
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
    const fork = await loadChosen(flags, name);
    const origin = await loadSession(
      otherName === undefined
        ? await findOrigin(fork, await findOptions(flags))
        : await chooseSession({ tool: flags.tool }, otherName),
    );
    const diff = compareSessions(fork, origin), { losses, ...totals } = diff;
    if (flags.json) printJsonEndingIn(totals, "lost", losses().map((loss) => withText(origin, loss)));
    else printLines(report(origin, diff, flags.all, await lineClipper()));
  },
});

function* report(origin: Session, diff: Comparison, all: boolean, clip: Clipper): Generator<string> {
  const isShown = all ? (): boolean => true : worthListing(origin, diff), width = terminalWidth() - FIGURES_WIDTH;
  yield* summary(diff);
  yield "";
  yield bold(`--- ${plainLine(diff.origin_path)}`);
  yield bold(`+++ ${plainLine(diff.path)}`);
  if (diff.losses().some(isShown)) yield dim("         in origin  role       context");
  for (const { change, index, role, live, context_tokens } of diff.losses().filter(isShown)) {
    const saved = live ? grouped(context_tokens) : "not live";
    const preview = plainLine(subjectPreview(origin, origin.messages[index], Math.max(30, width)));
    const figures = `${`@${index}`.padStart(9)}  ${role.padEnd(9)} ${saved.padStart(8)}`;
    yield `${STYLES[change](change.padEnd(9))}${figures}  ${clip(preview, FIGURES_WIDTH)}`;
  }
  const hidden = countOf(diff, (loss) => !isShown(loss));
  if (hidden) yield dim(`and ${counted(hidden, "line")} that a resume does not send: --all lists them`);
}

function countOf(diff: Comparison, test: (loss: BareLoss) => boolean): number {
  return diff.losses().filter(test).reduce((count) => count + 1, 0);
}

function* summary(diff: Comparison): Generator<string> {
  const counts = Object.keys(STYLES).flatMap((name) => {
    const count = countOf(diff, ({ change }) => change === name);
    return count ? `${grouped(count)} ${name}` : [];
  });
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
function worthListing({ messages }: Session, diff: Comparison): (loss: BareLoss) => boolean {
  const speaks = (index: number): boolean => messages[index].blocks.length > 0;
  const isHistory = ({ index, live, role }: Pick<BareLoss, "index" | "live" | "role">): boolean =>
    !live && role !== "system" && speaks(index);
  const picked = countOf(diff, isHistory) < messages.filter(isHistory).length / 2 ||
    !diff.losses().some(({ live }) => live);
  return (loss) => loss.live ? speaks(loss.index) : picked && isHistory(loss);
}
