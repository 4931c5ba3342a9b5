import { type Entry, toEntry } from "../../plumbing/find/listing/entry.ts";
import { skim } from "../../plumbing/find/listing/skim.ts";
import { stampFile } from "../../plumbing/find/listing/stamp_files.ts";
import { type LogTotals, logTotals } from "../../plumbing/log/find_logs.ts";
import { BLOCK_KINDS, type BlockKind } from "../../plumbing/model/block.ts";
import { type Breakdown, breakdownOf, totalOf } from "../../plumbing/model/context_tokens.ts";
import { isVisible } from "../../plumbing/model/describe_message.ts";
import type { Fault } from "../../plumbing/model/fault.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { orphanIndices } from "../../plumbing/model/steps.ts";
import { grouped, oneLine } from "../../plumbing/model/text.ts";
import { checkSession } from "../../plumbing/read/check_session.ts";
import { lineTokens, readCounting } from "../../plumbing/read/ls_turns.ts";
import { chooseSession, loadSession, sessionFlags } from "../cli/choose_session.ts";
import { command, jsonFlag } from "../cli/command.ts";
import { advice, heaviestTurns, type HeavyTurn } from "../inspect/advice.ts";
import { hintLine } from "../inspect/command_line.ts";
import { bar, KIND_LOOKS } from "../output/bars.ts";
import { byteSize, compact, counted, percent } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { print, printJson } from "../output/print.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";

interface Counts {
  readonly total_messages: number;
  readonly visible_messages: number;
  readonly user_messages: number;
  readonly assistant_messages: number;
  readonly tool_use_count: number;
  readonly tool_result_count: number;
  readonly orphan_result_indices: readonly number[];
  readonly estimated_tokens: number;
  readonly context_tokens: number;
  readonly context_by_kind: Breakdown;
  readonly log_tokens: number;
  readonly folded_steps: number;
  readonly live_messages: number;
  readonly turn_count: number;
  readonly model: string | null;
}

export default command({
  args: "[SESSION]",
  description:
    "Shows what fills a session's context: by kind, then its heaviest turns, and what is worth trimming or cutting.\n" +
    "The context is an estimate of what the model is sent, without the agent's system prompt and tools.",
  examples: ["pare info", "pare info 1e0a84da --json | jq .context_tokens"],
  flags: { json: jsonFlag, ...sessionFlags },
  async run(flags, [name]): Promise<void> {
    const file = await chooseSession(flags, name);
    const session = await readCounting((options) => loadSession(file, options));
    const entry = toEntry(stampFile(file), { ...skim(session.agent, session.source), about: session.about });
    const logs = logTotals(session), counts = await countsOf(session, logs);
    const errors = checkSession(session).filter(({ severity }) => severity === "error");
    const turns = heaviestTurns(session);
    if (flags.json) return printJson({ ...entry, ...counts, heaviest_turns: turns, error_count: errors.length });
    const line = await hintLine(file, flags, name);
    print(
      bold(plainLine(entry.title)),
      ...facts(session, entry, counts),
      "",
      ...drawing(counts, logs.tokens),
      "",
      ...turnRows(turns, counts.context_tokens),
      ...errors.length ? [damage(errors), `  ${bold(line(["repair"]))}`] : await advice(session, line),
    );
  },
});

/** The API's own words say most. */
function damage(errors: readonly Fault[]): string {
  const { index, message } = errors.find(({ code }) => code === "refused") ?? errors[0];
  const more = errors.length > 1 ? ` (and ${counted(errors.length - 1, "more error")})` : "";
  return `It will not resume whole. At @${index}, ${plainLine(message)}${more}. To mend it in a fork:`;
}

async function countsOf(session: Session, logs: LogTotals): Promise<Counts> {
  const { messages } = session, kinds = breakdownOf(session, session.thread);
  const total = (count: (message: Message) => number): number =>
    messages.reduce((sum, message) => sum + count(message), 0);
  const lines = (test: (message: Message) => boolean): number => total((message) => Number(test(message)));
  const blocks = (wanted: BlockKind): number =>
    total(({ blocks, restated }) => restated ? 0 : blocks.filter(({ kind }) => kind === wanted).length);
  return {
    total_messages: messages.length,
    visible_messages: lines(isVisible),
    user_messages: lines(({ role }) => role === "user"),
    assistant_messages: lines(({ role }) => role === "assistant"),
    tool_use_count: blocks("call"),
    tool_result_count: blocks("result"),
    orphan_result_indices: orphanIndices(messages),
    estimated_tokens: (await lineTokens(session)).reduce((sum, count) => sum + count, 0),
    context_tokens: totalOf(kinds),
    context_by_kind: kinds,
    log_tokens: totalOf(logs.tokens),
    folded_steps: logs.steps,
    live_messages: lines(({ live }) => live),
    turn_count: session.turns.length,
    model: session.about.model ?? null,
  };
}

function facts({ agent }: Session, entry: Entry, counts: Counts): string[] {
  const list = (...items: (string | null)[]): string => items.filter(Boolean).join(" · ");
  const roles = `${grouped(counts.user_messages)} user, ${grouped(counts.assistant_messages)} assistant`;
  const rows = {
    "id": entry.session_id,
    "fork of": entry.fork_origin,
    "agent": list(agent.label, counts.model),
    "project": list(entry.cwd ?? entry.project, entry.branch),
    "path": entry.path,
    "modified": entry.modified,
    "file": list(byteSize(entry.size!), counted(counts.estimated_tokens, "token")),
    "messages": list(
      `${grouped(counts.total_messages)} in the file (${roles})`,
      `${grouped(counts.visible_messages)} prompts and answers`,
      `${grouped(counts.live_messages)} live`,
    ),
    "work": list(
      counted(counts.turn_count, "turn"),
      counted(counts.tool_use_count, "tool call"),
      counted(counts.tool_result_count, "result"),
      counts.folded_steps ? `${counted(counts.folded_steps, "step")} folded into logs` : null,
    ),
    "orphans": counts.orphan_result_indices.map((index) => `@${index}`).join(", "),
    "resume": entry.resume_command,
  };
  return Object.entries(rows).flatMap(([label, value]) =>
    value ? `  ${dim(label.padEnd(9))} ${plain(value).replaceAll("\n", " ")}` : []
  );
}

function turnRows(turns: readonly HeavyTurn[], total: number): string[] {
  if (turns.length < 2) return [];
  const rows = turns.map(({ turn, steps, context_tokens: tokens, preview }) => {
    const weight = `${compact(tokens).padStart(5)} ${percent(tokens, total).padStart(4)}`;
    const figures = `  ${`turn ${turn}`.padEnd(12)} ${weight} ${counted(steps, "step").padStart(9)}  `;
    return figures + oneLine(plainLine(preview), Math.max(20, terminalWidth() - figures.length - 1));
  });
  return ["Heaviest turns", ...rows, ""];
}

function drawing({ context_tokens: total, context_by_kind: kinds }: Counts, logs: Breakdown): string[] {
  const rows = BLOCK_KINDS.map((kind) => ({ kind, label: KIND_LOOKS[kind].label, tokens: kinds[kind] - logs[kind] }))
    .concat({ kind: "result", label: "logs", tokens: totalOf(logs) })
    .filter(({ tokens }) => tokens).sort((a, b) => b.tokens - a.tokens);
  const width = Math.max(4, Math.min(50, terminalWidth() - 30));
  return [
    `Context on resume: about ${bold(grouped(total))} tokens`,
    ...rows.map(({ kind, label, tokens }) => {
      const figures = `${compact(tokens).padStart(5)} ${percent(tokens, total).padStart(4)}`;
      return `  ${label.padEnd(12)} ${figures} ${bar(kind, tokens, rows[0].tokens, width)}`.trimEnd();
    }),
  ];
}
