import { logTotals } from "../../plumbing/log/find_logs.ts";
import { type Breakdown, breakdownOf, contextTokens, totalOf } from "../../plumbing/model/context_tokens.ts";
import { messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { threadSteps } from "../../plumbing/model/steps.ts";
import { savings } from "../../plumbing/pick/suggest/savings.ts";
import { suggestions } from "../../plumbing/pick/suggest/suggestions.ts";
import { formatIndices } from "../edit/ranges.ts";
import { compact, percent } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { bold, dim } from "../output/style.ts";
import type { CommandLine } from "./command_line.ts";
import { subjectPreview } from "./subject_preview.ts";

/** Below this, no edit is worth the lost prompt cache. */
const SMALL_CONTEXT = 10_000;
/** The share of the context from which a kind of content, or one turn, is worth a command of its own. */
const NOTABLE_SHARE = 0.25;
const FEW_STEPS = 20;
const MOST_SUGGESTIONS = 3;
const MOST_TURNS = 5;

export interface HeavyTurn {
  readonly turn: number;
  readonly anchor_idx: number;
  readonly steps: number;
  readonly context_tokens: number;
  readonly preview: string;
}

/** The heaviest of the turns that are sent, in that order. */
export function heaviestTurns(session: Session): HeavyTurn[] {
  const weighed = session.turns.map((turn) => ({ turn, tokens: contextTokens(session, turn.messages) }));
  const heaviest = weighed.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens).slice(0, MOST_TURNS);
  return heaviest.map(({ turn: { number, anchor, messages }, tokens }) => ({
    turn: number,
    anchor_idx: anchor.index,
    steps: messages.flatMap(({ live, blocks }) => live ? blocks : []).filter(({ kind }) => kind === "call").length,
    context_tokens: tokens,
    preview: messagePreview(session, anchor, 120),
  }));
}

/** The commands that would shrink this session most, each after the reason for it. */
export async function advice(session: Session, line: CommandLine): Promise<string[]> {
  const kinds = breakdownOf(session, session.thread), total = totalOf(kinds);
  if (total < SMALL_CONTEXT) return [`The context is small. Once it has grown: ${bold(line(["trim"]))}`];
  const paragraphs = [
    await trimAdvice(session, kinds, line),
    turnAdvice(session, total, line),
    cutAdvice(session, line),
  ];
  const lines = paragraphs.flat();
  if (lines.length) return lines;
  return [
    "Nothing stands out. To remove turns that the work no longer needs:",
    commandRow(line(["cut"], ["--turn", "N"])),
  ];
}

function commandRow(command: string): string {
  return `  ${bold(command)}`;
}

async function trimAdvice(session: Session, kinds: Breakdown, line: CommandLine): Promise<string[]> {
  const total = totalOf(kinds), logs = logTotals(session).tokens, logged = totalOf(logs);
  const traffic = kinds.call + kinds.result + kinds.thinking + kinds.image - logs.call - logs.result;
  // After a trim, or with only a few steps, the traffic may be just what a trim keeps.
  const surelyStale = logged === 0 && threadSteps(session).length > FEW_STEPS;
  if (traffic >= NOTABLE_SHARE * total && (surelyStale || await trimGains(session))) {
    const reason = `Steps, thinking and images are ${percent(traffic, total)} of the context.`;
    return [`${reason} Fold the old ones, and keep all that was said:`, commandRow(line(["trim"]))];
  }
  if (logged < NOTABLE_SHARE * total) return [];
  const reason = `The logs of earlier trims are ${percent(logged, total)} of the context.`;
  const budget = `${Math.ceil((total - logged / 2) / 1000)}k`;
  return [`${reason} A budget makes them shorter:`, commandRow(line(["trim"], ["--budget", budget]))];
}

async function trimGains(session: Session): Promise<boolean> {
  const { pickStale } = await import("../../plumbing/pick/stale/pick_stale.ts");
  return pickStale(session).length > 0;
}

function turnAdvice(session: Session, total: number, line: CommandLine): string[] {
  const [heaviest, ...others] = heaviestTurns(session);
  if (!others.length || heaviest.context_tokens < NOTABLE_SHARE * total) return [];
  return [
    `Turn ${heaviest.turn} holds ${percent(heaviest.context_tokens, total)}. If the work no longer needs it:`,
    commandRow(line(["cut"], ["--turn", String(heaviest.turn)])),
  ];
}

function cutAdvice(session: Session, line: CommandLine): string[] {
  const best = suggestions(session).slice(0, MOST_SUGGESTIONS);
  if (!best.length) return [];
  const saves = savings(session);
  const rows = best.flatMap(({ message, selection, triggers }) => {
    const figures = `${`@${message.index}`.padEnd(6)} ${compact(saves(selection).own).padStart(5)}`;
    return [
      `  ${figures}  ${plainLine(subjectPreview(session, message, 62))}`,
      dim(`${" ".repeat(figures.length + 4)}${plainLine(triggers[0].reason)}`),
    ];
  });
  const indices = formatIndices(best.flatMap(({ selection }) => selection.map(({ index }) => index)));
  return ["These stand out. Cut those that the work no longer needs:", ...rows, commandRow(line(["cut"], [indices]))];
}
