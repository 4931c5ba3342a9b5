import { breakdownOf, contextTokens, totalOf } from "../../plumbing/model/context_tokens.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { percent } from "../output/numbers.ts";
import { bold } from "../output/style.ts";
import type { CommandLine } from "./command_line.ts";

/** Below this, no edit is worth the lost prompt cache. */
const SMALL_CONTEXT = 10_000;
/** The share of the context from which a kind of content, or one turn, is worth a command of its own. */
const NOTABLE_SHARE = 0.25;

/** The commands that would shrink this session most, each after the reason for it. */
export function advice(session: Session, line: CommandLine): string[] {
  const kinds = breakdownOf(session, session.thread), total = totalOf(kinds);
  if (total < SMALL_CONTEXT) return [`The context is small. Once it has grown: ${bold(line(["trim"]))}`];
  const traffic = kinds.call + kinds.result + kinds.thinking + kinds.image;
  const [heaviest] = session.turns.map(({ anchor, messages }) => ({ anchor, tokens: contextTokens(session, messages) }))
    .filter(({ tokens }) => tokens >= NOTABLE_SHARE * total).sort((a, b) => b.tokens - a.tokens);
  const rows = [
    traffic >= NOTABLE_SHARE * total
      ? [
        `Tool traffic, thinking and images are ${percent(traffic, total)} of the context. Fold the old ones:`,
        line(["trim"]),
      ]
      : ["Most of the context is conversation. Find what can go:", line(["suggest"])],
  ];
  const others = session.turns.some(({ anchor }) => anchor.live && anchor !== heaviest?.anchor);
  if (heaviest && others) {
    rows.push([
      `One turn holds ${percent(heaviest.tokens, total)}. If the work no longer needs it:`,
      line(["delete"], ["--turn", String(heaviest.anchor.turn)]),
    ]);
  }
  return rows.flatMap(([reason, command]) => [reason, `  ${bold(command)}`]);
}
