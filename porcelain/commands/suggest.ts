import { placesOf, readBytes } from "../../plumbing/model/bodies.ts";
import { contextTokens } from "../../plumbing/model/context_tokens.ts";
import { messageNumbers, messagePreview, messageText } from "../../plumbing/model/describe_message.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { savings } from "../../plumbing/pick/suggest/savings.ts";
import { type Suggestion, suggestions } from "../../plumbing/pick/suggest/suggestions.ts";
import { chooseSession, loadSession, sessionFlags } from "../cli/choose_session.ts";
import { command, countFlag, jsonFlag, parsedFlag, usageError } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { formatIndices, formatRanges } from "../edit/ranges.ts";
import { type CommandLine, commandLine, hintLine, pathWord } from "../inspect/command_line.ts";
import { subjectPreview } from "../inspect/subject_preview.ts";
import { type LlmFlags, llmFlags } from "../llm/llm_flags.ts";
import { percent } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { printJson, printLines } from "../output/print.ts";
import { bold, cyan, dim, terminalWidth, yellow } from "../output/style.ts";

type Explained = Suggestion & { readonly llmReason?: string | null };

export default command({
  args: "[SESSION]",
  description:
    "Ranks the live messages that are worth cutting: heavy ones, repeated edits, replies and failed calls that were\n" +
    "then corrected, and long talk without action. Each comes with its reasons, what cutting it saves and the command\n" +
    "that does it. Nothing is changed, and nothing is sent anywhere without --llm.",
  examples: ["pare suggest", "pare suggest 1e0a84da --top 0 --min-score 1.5 --json", "pare suggest 1e0a84da --llm"],
  flags: {
    top: countFlag("Show the best N (default: 5; 0 for all)"),
    minScore: parsedFlag("X", "Leave out what scores less; one ordinary trigger scores about 1", parseScore),
    json: jsonFlag,
    ...llmFlags,
    ...sessionFlags,
  },
  async run(flags, [name]): Promise<void> {
    const { top = 5, minScore = 0 } = flags, file = await chooseSession(flags, name), session = await loadSession(file);
    const found = suggestions(session).filter(({ score }) => score >= minScore);
    const shown = (flags.llm ? await reranked(session, found, flags) : found).slice(0, top || undefined);
    if (flags.json) printJson(await records(session, shown, commandLine(pathWord(session), flags)));
    else printLines(report(session, shown, found.length, await hintLine(file, flags, name)));
  },
});

function parseScore(text: string): number {
  if (!text.trim() || !Number.isFinite(Number(text))) throw usageError(`"${text}" is not a number`);
  return Number(text);
}

async function reranked(session: Session, found: readonly Suggestion[], flags: LlmFlags): Promise<Explained[]> {
  const { rerank } = await import("../llm/rerank.ts"), byNumber = new Map(found.map((one) => [one.number, one]));
  const candidates = found.map(({ number, message, triggers }) => ({
    id: number,
    role: message.role,
    reasons: triggers.map(({ reason }) => reason),
    excerpt: messageText(session, message),
  }));
  const ranked = await rerank(candidates, flags, await currentSettings());
  return ranked.map(({ id, reason }) => ({ ...byNumber.get(id)!, llmReason: reason }));
}

function indicesOf(selection: readonly Message[]): string {
  return formatIndices(selection.map(({ index }) => index));
}

async function records(session: Session, shown: readonly Explained[], line: CommandLine): Promise<object[]> {
  const { countTokens } = await import("../../plumbing/tokens/count_tokens.ts"), saves = savings(session);
  const numbers = messageNumbers(session);
  const rangesOf = (selection: readonly Message[]): string =>
    formatRanges(selection.flatMap((message) => numbers.get(message) ?? []));
  return shown.map(({ message, number, score, triggers, selection, llmReason = null }) => ({
    path: session.path,
    session_id: session.id,
    turn_id: message.id,
    index: message.index,
    number,
    role: message.role,
    tokens: countTokens(readBytes(session, message)),
    context_tokens: saves(selection).own,
    saved_tokens: saves(selection).total,
    score,
    triggers,
    preview: messagePreview(session, message, 120),
    llm_reason: llmReason,
    ranges: rangesOf(selection),
    command: line(["cut", rangesOf(selection)]),
  }));
}

function* report(session: Session, shown: readonly Explained[], total: number, line: CommandLine): Generator<string> {
  if (!shown.length) {
    yield "No suggestions: no live message stands out as worth cutting.";
    if (pickStale(session).length) yield `To fold old tool traffic instead: ${bold(line(["trim"]))}`;
    return;
  }
  const saves = savings(session), width = terminalWidth() - 10;
  for (const { message, score, triggers, selection, llmReason } of shown) {
    const saving = saves(selection), thinking = saving.total - saving.own;
    const calls = placesOf(selection).filter(({ block }) => block.kind === "call").length;
    yield `${bold(`@${message.index}`.padEnd(7))} ${plainLine(subjectPreview(session, message, width))}`;
    yield* [
      ...triggers.map(({ id, reason }) => `${yellow(id)}: ${plainLine(reason)}`),
      ...llmReason ? [`${cyan("model")}: ${plainLine(llmReason)}`] : [],
      `score ${score.toFixed(2)}, saves ${grouped(saving.total)} tokens` +
      (thinking ? dim(` (${grouped(thinking)} of them thinking that cannot stay)`) : ""),
      ...calls > 1 ? [`the cut takes all ${calls} calls of the same message, with their results`] : [],
      dim(line(["cut", indicesOf(selection)])),
    ].map((text) => `        ${text}`);
    yield "";
  }
  const all = shown.flatMap(({ selection }) => selection), saved = saves(all).total;
  const which = ["it", "both"][shown.length - 1] ?? `all ${shown.length}`;
  const share = percent(saved, contextTokens(session, session.thread));
  yield `Cutting ${which} saves ${grouped(saved)} tokens, ${share} of the context:`;
  yield `  ${bold(line(["cut", indicesOf(all)]))}`;
  if (total > shown.length) yield dim(`There are ${grouped(total - shown.length)} more: --top 0 shows them all.`);
}
