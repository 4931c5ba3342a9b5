import { agentNamed, AGENTS } from "../../plumbing/agents/mod.ts";
import { hasRecallTool } from "../../plumbing/agents/shared/extension_folder.ts";
import type {
  CostFigures,
  CostOverview,
  Portion,
  SessionCost,
  TimelinePoint,
} from "../../plumbing/cost/session_costs.ts";
import { PARTS, type Parts } from "../../plumbing/cost/spending.ts";
import { listed, oneLine } from "../../plumbing/model/text.ts";
import { shortIds } from "../listing/print_entries.ts";
import { bar } from "../output/bars.ts";
import { compact, counted, percent } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { bold, type Clipper, dim, terminalWidth } from "../output/style.ts";
import { contextChart } from "./context_chart.ts";

const PART_LABELS: Record<keyof Parts, string> = {
  reads: "reading the context again",
  rewrites: "rewriting it, uncached",
  new_input: "new input",
  output: "output",
};
const LABEL_WIDTH = 26;
/** A smaller share is within the error of the estimate. */
const NOTABLE_SAVING = 0.02;

export function sessionReport(cost: SessionCost & { readonly timeline: readonly TimelinePoint[] }): string[] {
  const { label, format } = agentNamed(cost.agent)!, title = bold(oneLine(plainLine(cost.title), terminalWidth() - 1));
  if (!cost.requests) {
    const origin = cost.fork_origin &&
      `A fork starts from nothing. For its source: pare cost ${plainLine(cost.fork_origin)}`;
    return [title, "It records no request to a model.", ...origin ? [origin] : []];
  }
  const shadeLabel = isNotable(cost.estimated_saved)
    ? "what pare took out"
    : isNotable(cost.estimated_would_save)
    ? "what pare would have taken out"
    : undefined;
  const heading = [title, [label, plainLine(listed(cost.models, 3)), ...headline(cost)].filter(Boolean).join(" · ")];
  if (!cost.peak_context_tokens) {
    const isOutputOnly = cost.tokens.output === allTokens(cost);
    return [...heading, "", ...isOutputOnly ? [`This version of ${label} recorded only the output.`] : breakdown(cost)];
  }
  const guided = AGENTS.filter(({ format }) => format.meter?.guidesCompaction).map(({ label }) => label).join(" and ");
  return [
    ...heading,
    "",
    "Context at each request, in tokens",
    ...contextChart(cost.timeline, shadeLabel),
    "",
    ...breakdown(cost),
    "",
    ...format.meter?.guidesCompaction
      ? savingLines(cost, [cost])
      : [`pare compacts when it pays only in ${guided}.`, "Here, `pare trim` makes a small fork to go on in."],
    ...priceNotes(cost),
  ];
}

/** `period` ends "sessions", as "in the last 30 days" does. */
export function overviewReport(
  overview: CostOverview,
  period: string,
  allIds: readonly string[],
  clip: Clipper,
): string[] {
  const { sessions, session_count: count } = overview;
  const improvable = sessions.filter(({ estimated_would_save }) => isNotable(estimated_would_save));
  const ids = shortIds(sessions.map(({ session_id }) => session_id), allIds);
  const hasSavings = overview.estimated_saved || overview.estimated_would_save;
  return [
    [`${counted(count, "session")} ${period}`, ...headline(overview)].join(" · "),
    "",
    ...breakdown(overview),
    "",
    dim(`${"cost".padStart(9)} tokens  peak  could save  session`),
    ...sessions.map((session) => sessionRow(session, ids.get(session.session_id)!, clip)),
    ...count > sessions.length ? [dim(`  and ${counted(count - sessions.length, "cheaper session")}`)] : [],
    "",
    ...hasSavings ? savingLines(overview, improvable) : [],
    ...priceNotes(overview),
    dim("`pare cost SESSION` shows why one session cost what it did."),
  ];
}

function headline(figures: CostFigures): string[] {
  const { requests, dollars, unpriced_requests: unpriced } = figures;
  const price = dollars === null ? [] : [bold(`${unpriced ? "over " : ""}${money(dollars)}`)];
  return [counted(requests, "request"), `${compact(allTokens(figures))} tokens`, ...price];
}

function allTokens({ tokens }: CostFigures): number {
  return tokens.input + tokens.cache_read + tokens.cache_write + tokens.output;
}

function money(dollars: number): string {
  const digits = dollars < 1000 ? 2 : 0;
  return `$${dollars.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

function breakdown({ parts, subagents, cold_returns: coldReturns, dollars }: CostFigures): string[] {
  const width = Math.max(4, Math.min(40, terminalWidth() - LABEL_WIDTH - 28));
  const most = Math.max(...PARTS.map((part) => parts[part].share));
  const rows = PARTS.map((part) => {
    const { tokens, share, dollars } = parts[part], price = dollars === null ? "" : money(dollars).padStart(9);
    const figures = `${compact(tokens).padStart(6)}${price} ${percent(share, 1).padStart(5)}`;
    return `  ${PART_LABELS[part].padEnd(LABEL_WIDTH)}${figures} ${bar("answer", share, most, width)}`.trimEnd();
  });
  return [
    `${"Where it went".padEnd(LABEL_WIDTH + 2)}${dim(`tokens${dollars === null ? "" : "cost".padStart(9)} share`)}`,
    ...rows,
    ...subagents.requests
      ? [`  Subagents are ${told(subagents)} of that, in ${counted(subagents.requests, "request")}.`]
      : [],
    ...coldReturns ? [`  ${counted(coldReturns, "cold return")}: after a pause, the cache had lost the context.`] : [],
  ];
}

/** `31% ($12.40)`. */
function told({ share, dollars }: Portion): string {
  return percent(Math.abs(share), 1) + (dollars ? ` (${money(Math.abs(dollars))})` : "");
}

function isNotable(saving: Portion | null): boolean {
  return saving !== null && saving.share >= NOTABLE_SAVING;
}

/** `sessions` are those in which there is something to save. */
function savingLines(figures: CostFigures, sessions: readonly SessionCost[]): string[] {
  const { estimated_saved: saved, estimated_would_save: would } = figures, lines: string[] = [];
  if (saved && saved.share > 0) lines.push(`pare's compactions saved ${bold(told(saved))}, by estimate.`);
  else if (saved) lines.push(`pare's compactions have not yet paid: by estimate they cost ${told(saved)} more.`);
  if (would && isNotable(would)) {
    lines.push(`Compacting when it pays would have saved ${bold(told(would))}${saved ? " more" : ""}, by estimate.`);
    const lacksPare = sessions.some(({ agent }) => !hasRecallTool(agentNamed(agent)!));
    if (lacksPare) lines.push(`To have pare do that from now on: ${bold("pare setup")}`);
  } else if (would && !saved) lines.push("By estimate, compacting sooner would have saved next to nothing.");
  return lines;
}

function priceNotes({ dollars, unpriced_requests: unpriced }: CostFigures): string[] {
  if (dollars === null) return [dim("No price is known for the model, so the shares assume the usual ratios.")];
  return [
    dim("Money is as recorded, or at list prices. A subscription is billed otherwise."),
    ...unpriced ? [dim(`It leaves out ${counted(unpriced, "request")} to models with no known price.`)] : [],
  ];
}

function sessionRow(cost: SessionCost, id: string, clip: Clipper): string {
  const { dollars, estimated_saved: saved, estimated_would_save: would } = cost;
  const price = dollars === null ? "?" : `${cost.unpriced_requests ? ">" : ""}${money(dollars)}`;
  const saving = saved ? `saved ${percent(saved.share, 1)}` : isNotable(would) ? percent(would!.share, 1) : "";
  const peak = cost.peak_context_tokens ? compact(cost.peak_context_tokens) : "";
  const figures = price.padStart(9) + compact(allTokens(cost)).padStart(7) + peak.padStart(6) + saving.padStart(12);
  const start = `${figures}  ${agentNamed(cost.agent)!.mark} ${plainLine(id)}  `;
  return start + clip(oneLine(plainLine(cost.title), Math.max(20, terminalWidth(100) - start.length)), start.length);
}
