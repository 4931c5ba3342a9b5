import { logTotals } from "../../plumbing/log/log_totals.ts";
import { type Breakdown, breakdownOf, contextTokens, totalOf } from "../../plumbing/model/context_tokens.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { threadSteps } from "../../plumbing/model/steps.ts";
import { percent } from "../output/numbers.ts";
import { bold } from "../output/style.ts";
import type { CommandLine } from "./command_line.ts";

/** Below this, no edit is worth the lost prompt cache. */
const SMALL_CONTEXT = 10_000;
/** The share of the context from which a kind of content, or one turn, is worth a command of its own. */
const NOTABLE_SHARE = 0.25;
const FEW_STEPS = 20;

/** The commands that would shrink this session most, each after the reason for it. */
export async function advice(session: Session, line: CommandLine): Promise<string[]> {
  const kinds = breakdownOf(session, session.thread), total = totalOf(kinds);
  if (total < SMALL_CONTEXT) return [`The context is small. Once it has grown: ${bold(line(["trim"]))}`];
  const [heaviest] = session.turns.map(({ anchor, messages }) => ({ anchor, tokens: contextTokens(session, messages) }))
    .filter(({ tokens }) => tokens >= NOTABLE_SHARE * total).sort((a, b) => b.tokens - a.tokens);
  const rows = [await firstAdvice(session, kinds, line)];
  const others = session.turns.some(({ anchor }) => anchor.live && anchor !== heaviest?.anchor);
  if (heaviest && others) {
    rows.push([
      `One turn holds ${percent(heaviest.tokens, total)}. If the work no longer needs it:`,
      line(["delete"], ["--turn", String(heaviest.anchor.turn)]),
    ]);
  }
  return rows.flatMap(([reason, command]) => [reason, `  ${bold(command)}`]);
}

async function firstAdvice(
  session: Session,
  kinds: Breakdown,
  line: CommandLine,
): Promise<[reason: string, command: string]> {
  const total = totalOf(kinds), logs = logTotals(session).tokens, logged = totalOf(logs);
  const traffic = kinds.call + kinds.result + kinds.thinking + kinds.image - logs.call - logs.result;
  const isNotable = (tokens: number): boolean => tokens >= NOTABLE_SHARE * total;
  // After a trim, or with only a few steps, the traffic may be just what a trim keeps.
  const surelyStale = logged === 0 && threadSteps(session).length > FEW_STEPS;
  if (isNotable(traffic) && (surelyStale || await trimGains(session))) {
    return [
      `Tool traffic, thinking and images are ${percent(traffic, total)} of the context. Fold the old ones:`,
      line(["trim"]),
    ];
  }
  if (isNotable(logged)) {
    const budget = `${Math.ceil((total - logged / 2) / 1000)}k`;
    const reason = `The logs of earlier trims are ${
      percent(logged, total)
    } of the context. A budget makes them shorter:`;
    return [reason, line(["trim"], ["--budget", budget])];
  }
  const most = kinds.prompt + kinds.answer >= total / 2 ? "conversation" : "what a trim keeps";
  const { suggestions } = await import("../../plumbing/pick/suggest/suggestions.ts");
  if (suggestions(session).length) return [`Most of the context is ${most}. Find what can go:`, line(["suggest"])];
  return [`Most of the context is ${most}, and nothing stands out. Choose what can go:`, line(["pick"])];
}

async function trimGains(session: Session): Promise<boolean> {
  const { pickStale } = await import("../../plumbing/pick/stale/pick_stale.ts");
  return pickStale(session).length > 0;
}
