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
  const tally = tallyOf(origin, diff), width = terminalWidth() - FIGURES_WIDTH;
  const shown = all ? KINDS : kindsWorthListing(origin, tally);
  const isShown = (loss: BareLoss): boolean => shown.includes(kindOf(origin, loss));
  const countOf = (kinds: readonly Kind[]): number => kinds.reduce((sum, kind) => sum + tally[kind], 0);
  yield* summary(diff, tally);
  yield "";
  yield bold(`--- ${plainLine(diff.origin_path)}`);
  yield bold(`+++ ${plainLine(diff.path)}`);
  if (countOf(shown)) yield dim("         in origin  role       context");
  for (const { change, index, role, live, context_tokens } of diff.losses().filter(isShown)) {
    const saved = live ? grouped(context_tokens) : "not live";
    const preview = plainLine(subjectPreview(origin, origin.messages[index], Math.max(30, width)));
    const figures = `${`@${index}`.padStart(9)}  ${role.padEnd(9)} ${saved.padStart(8)}`;
    yield `${STYLES[change](change.padEnd(9))}${figures}  ${clip(preview, FIGURES_WIDTH)}`;
  }
  const hidden = countOf(KINDS) - countOf(shown);
  if (hidden) yield dim(`and ${counted(hidden, "line")} that a resume does not send: --all lists them`);
}

/** What a message is to a resume. A line that is `empty` is live and has no content. */
const KINDS = ["sent", "empty", "history", "other"] as const;
type Kind = typeof KINDS[number];
type Tally = Record<Kind | BareLoss["change"], number>;

function kindOf({ messages }: Session, { index, live, role }: Pick<BareLoss, "index" | "live" | "role">): Kind {
  const speaks = messages[index].blocks.length > 0;
  if (live) return speaks ? "sent" : "empty";
  return speaks && role !== "system" ? "history" : "other";
}

function tallyOf(origin: Session, diff: Comparison): Tally {
  const tally = { sent: 0, empty: 0, history: 0, other: 0, removed: 0, folded: 0, shortened: 0 };
  for (const loss of diff.losses()) {
    tally[loss.change]++;
    tally[kindOf(origin, loss)]++;
  }
  return tally;
}

function* summary(diff: Comparison, tally: Tally): Generator<string> {
  const changes = Object.keys(STYLES) as BareLoss["change"][];
  const counts = changes.flatMap((change) => tally[change] ? `${grouped(tally[change])} ${change}` : []);
  yield counts.length
    ? `Messages: ${counts.join(", ")}, which held ${counted(diff.lost_context_tokens, "token")} of context`
    : "The fork has lost nothing.";
  const [before, after] = [diff.context_tokens_before, diff.context_tokens_after].map(grouped);
  yield `Context now: ${before} tokens in the origin, ${bold(after)} in the fork`;
  for (const [side, count] of [["origin", diff.origin_continued], ["fork", diff.fork_continued]] as const) {
    if (count) yield dim(`The ${side} has gone on for ${counted(count, "message")} since.`);
  }
}

/** History counts only if it was picked: a trim leaves it all behind. */
function kindsWorthListing(origin: Session, tally: Tally): readonly Kind[] {
  const history = origin.messages.reduce((count, message) => count + Number(kindOf(origin, message) === "history"), 0);
  const isPicked = tally.history < history / 2 || tally.sent + tally.empty === 0;
  return isPicked ? ["sent", "history"] : ["sent"];
}
