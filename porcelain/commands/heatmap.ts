import { BLOCK_KINDS } from "../../plumbing/model/block.ts";
import { breakdownOf, contextTokens } from "../../plumbing/model/context_tokens.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { grouped, oneLine } from "../../plumbing/model/text.ts";
import { startCounting } from "../../plumbing/read/line_tokens.ts";
import { lsTurns, type TurnRecord } from "../../plumbing/read/ls_turns.ts";
import { choiceFlag, command, countFlag, jsonFlag } from "../cli/command.ts";
import { chooseSession, loadSession, sessionFlags } from "../cli/open_session.ts";
import { advice } from "../inspect/advice.ts";
import { hintLine } from "../inspect/command_line.ts";
import { type Cutter, lineCutter } from "../listing/line_cutter.ts";
import { legend, stackedBar } from "../output/bars.ts";
import { compact, counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJson, printLines } from "../output/print.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";

/** The columns before the bar. */
const FIGURES_WIDTH = 25;

export default command({
  args: "[SESSION]",
  description:
    "Ranks a session's turns by weight. `context` is what a turn costs on resume, and `tokens` what its lines hold\n" +
    "in the file. A turn's index is the one that `pare delete --indices` takes.",
  examples: ["pare heatmap 1e0a84da", "pare heatmap 1e0a84da --sort context --limit 5 --json"],
  flags: {
    limit: countFlag("Show the N heaviest turns (default: 20)"),
    sort: choiceFlag(["tokens", "context"], "What to rank by (default: context, and tokens with --json)"),
    json: jsonFlag,
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { limit = 20, sort = flags.json ? "tokens" : "context" } = flags, file = await chooseSession(flags, name);
    const session = await loadSession(file, { onOpen: startCounting }), all = await lsTurns(session);
    const turns = all.sort((a, b) => sort === "context" && b.context_tokens - a.context_tokens || b.tokens - a.tokens)
      .slice(0, limit);
    if (!flags.json) {
      const lines = drawing(session, turns, await lineCutter());
      return printLines([...lines, "", ...advice(session, await hintLine(file, flags, name))]);
    }
    printJson({
      path: session.path,
      session_id: session.id,
      total_messages: session.messages.length,
      total_tokens: all.reduce((sum, { tokens }) => sum + tokens, 0),
      context_tokens: contextTokens(session, session.thread),
      turns: turns.map(({ path: _path, session_id: _id, indices: _indices, ...turn }) => turn),
    });
  },
});

function* drawing(session: Session, turns: readonly TurnRecord[], cut: Cutter): Generator<string> {
  const context = contextTokens(session, session.thread);
  const outside = contextTokens(session, session.thread.filter(({ turn }) => turn === null));
  yield `${bold(grouped(context))} tokens of context in ${counted(session.turns.length, "turn")}` +
    (outside ? `, of which ${grouped(outside)} in summaries and set-up` : "");
  if (!turns.length) return;
  const room = Math.max(40, terminalWidth() - FIGURES_WIDTH - 2), width = Math.min(40, Math.floor(room * 0.4));
  const whole = turns.reduce((most, turn) => Math.max(most, turn.context_tokens), 0);
  const kinds = turns.map(({ turn }) => breakdownOf(session, session.turns[turn].messages));
  yield dim(`\n  index  tokens context  ${" ".repeat(width)} prompt`);
  for (const [at, { anchor_idx, tokens, context_tokens, preview }] of turns.entries()) {
    const figures = String(anchor_idx).padStart(7) + compact(tokens).padStart(8) + compact(context_tokens).padStart(8);
    const bar = context_tokens ? stackedBar(kinds[at], whole, width) : dim("saves nothing".padEnd(width));
    yield `${figures}  ${bar} ${cut(oneLine(plainLine(preview), room - width), FIGURES_WIDTH + width + 1)}`;
  }
  if (session.turns.length > turns.length) {
    yield dim(`  and ${counted(session.turns.length - turns.length, "lighter turn")}`);
  }
  if (whole) yield `\n${legend(BLOCK_KINDS.filter((kind) => kinds.some((breakdown) => breakdown[kind])))}`;
  if (turns.some((turn) => !turn.context_tokens)) {
    yield dim("A turn that saves nothing is not live: it was compacted, or is on an abandoned branch.");
  }
}
