import { BLOCK_KINDS } from "../../plumbing/model/block.ts";
import { blockTokens, breakdownOf, contextTokens, totalOf } from "../../plumbing/model/context_tokens.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { placesOfStep, threadSteps } from "../../plumbing/model/steps.ts";
import { grouped, oneLine } from "../../plumbing/model/text.ts";
import { lsTurns, readCounting, type TurnRecord } from "../../plumbing/read/ls_turns.ts";
import { chooseSession, loadSession, sessionFlags } from "../cli/choose_session.ts";
import { choiceFlag, command, countFlag, jsonFlag } from "../cli/command.ts";
import { advice } from "../inspect/advice.ts";
import { hintLine } from "../inspect/command_line.ts";
import { stepSubject } from "../inspect/subject_preview.ts";
import { legend, stackedBar } from "../output/bars.ts";
import { compact, counted, percent } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJson, printLines } from "../output/print.ts";
import { bold, type Clipper, dim, lineClipper, terminalWidth } from "../output/style.ts";

/** The columns before the bar. */
const FIGURES_WIDTH = 30;
/** A turn with this share of the turns' context is as good as the whole session. */
const WHOLE_SESSION = 0.8;

export default command({
  args: "[SESSION]",
  description:
    "Ranks a session's turns by weight. `context` is what a turn costs on resume, and `tokens` what its lines hold\n" +
    "in the file. `pare cut --turn` takes a turn's number. Where one turn is nearly the whole session, its steps\n" +
    "are ranked too, with the indices that `pare cut` takes.",
  examples: ["pare heatmap 1e0a84da", "pare heatmap 1e0a84da --sort context --limit 5 --json"],
  flags: {
    limit: countFlag("Show the N heaviest turns (default: 20)"),
    sort: choiceFlag(["tokens", "context"], "What to rank by (default: context, and tokens with --json)"),
    json: jsonFlag,
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { limit = 20, sort = flags.json ? "tokens" : "context" } = flags, file = await chooseSession(flags, name);
    const session = await readCounting((options) => loadSession(file, options)), all = await lsTurns(session);
    const key = sort === "context" ? "context_tokens" : "tokens";
    const turns = all.sort((a, b) => b[key] - a[key] || b.tokens - a.tokens).slice(0, limit);
    if (!flags.json) {
      const clip = await lineClipper(), hints = await advice(session, await hintLine(file, flags, name));
      return printLines([...drawing(session, turns, clip), ...stepDrawing(session, limit, clip), "", ...hints]);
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

function* drawing(session: Session, turns: readonly TurnRecord[], clip: Clipper): Generator<string> {
  const context = contextTokens(session, session.thread);
  const outside = contextTokens(session, session.thread.filter(({ turn }) => turn === null));
  yield `${bold(grouped(context))} tokens of context in ${counted(session.turns.length, "turn")}` +
    (outside ? `, of which ${grouped(outside)} in summaries and set-up` : "");
  if (!turns.length) return;
  const { room, width } = barRoom();
  const whole = turns.reduce((most, turn) => Math.max(most, turn.context_tokens), 0);
  const kinds = turns.map(({ turn }) => breakdownOf(session, session.turns[turn].messages));
  yield dim(`\n turn  index  tokens context  ${" ".repeat(width)} prompt`);
  for (const [at, { turn, anchor_idx, tokens, context_tokens, preview }] of turns.entries()) {
    const figures = String(turn).padStart(5) + `@${anchor_idx}`.padStart(7) + compact(tokens).padStart(8) +
      compact(context_tokens).padStart(8);
    const bar = context_tokens ? stackedBar(kinds[at], whole, width) : dim("saves nothing".padEnd(width));
    yield `${figures}  ${bar} ${clip(oneLine(plainLine(preview), room - width), FIGURES_WIDTH + width + 1)}`;
  }
  if (session.turns.length > turns.length) {
    yield dim(`  and ${counted(session.turns.length - turns.length, "lighter turn")}`);
  }
  if (whole) yield `\n${legend(BLOCK_KINDS.filter((kind) => kinds.some((breakdown) => breakdown[kind])))}`;
  if (turns.some((turn) => !turn.context_tokens)) {
    yield dim("A turn that saves nothing is not live: it was compacted, or is on an abandoned branch.");
  }
}

/** The columns after the figures, and those of them that the bar takes. */
function barRoom(): { room: number; width: number } {
  const room = Math.max(40, terminalWidth() - FIGURES_WIDTH - 2);
  return { room, width: Math.min(40, Math.floor(room * 0.4)) };
}

/** A ranking of turns says nothing where one of them is all there is. */
function* stepDrawing(session: Session, limit: number, clip: Clipper): Generator<string> {
  const weights = session.turns.map(({ messages }) => contextTokens(session, messages));
  const total = weights.reduce((sum, tokens) => sum + tokens, 0);
  const turn = weights.findIndex((tokens) => tokens > 0 && tokens >= WHOLE_SESSION * total);
  const steps = threadSteps(session).filter(({ call }) => call?.message.turn === turn).map((step) => {
    const kinds = breakdownOf(session, []), places = placesOfStep(step);
    for (const { block } of places) kinds[block.kind] += blockTokens(session, block);
    return { step, kinds, tokens: totalOf(kinds) };
  }).sort((a, b) => b.tokens - a.tokens);
  if (!steps.length) return;
  const { room, width } = barRoom();
  yield `\nTurn ${turn} holds ${percent(weights[turn], total)} of that. Its heaviest steps:`;
  yield dim(`${"index".padStart(12)}${"context".padStart(16)}  ${" ".repeat(width)} step`);
  for (const { step, kinds, tokens } of steps.slice(0, limit)) {
    const figures = `@${step.call!.message.index}`.padStart(12) + compact(tokens).padStart(16);
    const subject = oneLine(plainLine(stepSubject(session, step)), room - width);
    yield `${figures}  ${stackedBar(kinds, steps[0].tokens, width)} ${clip(subject, FIGURES_WIDTH + width + 1)}`;
  }
  if (steps.length > limit) yield dim(`  and ${counted(steps.length - limit, "lighter step")}`);
}
