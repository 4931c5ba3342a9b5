// What the extensions for Claude Code and Pi have in common. Claude Code gives a mod no Node, so this is plain JavaScript.
// Each passes in `run(argv, { stdin, timeoutMs })`, which resolves to `{ exitCode, stdout, stderr }`, and rejects if the
// program cannot start or takes too long.

const INSTALLED = ["pare" /* as installed */];
const TIMEOUT_SECONDS = 30;
/** Claude Code saves a longer result to a file, and sends only its start. */
const LONGEST_RECALL = 49_900;
const CUT_HERE = "\n[Cut here. Add find to see the parts that match.]";
const KINDS = { prompt: "prompts", answer: "answers", call: "tool calls", result: "tool results", image: "images" };

export const COMMAND_DESCRIPTION = "Show where the context goes, trim it with no model call, or undo a compaction";
export const COMMAND_HINT = "[trim|undo]";
export const COMMAND_USAGE =
  "/compact keeps a summary and the record, /pare trim only the record. /pare undo takes either back.";

export const RECALL_TOOL = {
  description:
    "Prints steps that pare folded out of this conversation. Use it wherever a <pare-note> says `pare recall`.",
  schema: {
    type: "object",
    properties: {
      ref: { type: "string", description: "One step, such as 614976:100sag, or a range, such as 614976:83-302" },
      find: { type: "string", description: "Words to look for: in all that was folded, or with ref in that step" },
    },
  },
};

/** What pare prints. Throws an error of one line. */
export async function pare(run, args, { stdin = "", seconds } = {}) {
  const timeoutMs = (Number(seconds) || TIMEOUT_SECONDS) * 1000;
  const start = (command) => run([...command, ...args], { stdin, timeoutMs });
  const isMissing = (error) => /ENOENT|not found/i.test(error.message);
  const { exitCode, stdout, stderr } = await start(INSTALLED)
    // An update may have moved it.
    .catch((error) => isMissing(error) ? start(["pare"]) : Promise.reject(error))
    .catch((error) => {
      if (isMissing(error)) throw new Error("it has moved or is gone. Run `pare setup` again");
      throw /timed out|still running/i.test(error.message) ? new Error(`no answer in ${timeoutMs / 1000} s`) : error;
    });
  if (exitCode === 0) return stdout;
  const complaints = stderr.split("\n").filter((line) => line.trim() && !line.startsWith("pare: warning"));
  throw new Error(complaints[0]?.replace(/^pare: /, "").slice(0, 300) ?? `it ended with status ${exitCode}`);
}

/** The record that a plumbing command prints for a conversation. */
async function askPare(run, command, { agent, path, window, seconds }, input) {
  if (!path) throw new Error("this session is not saved in a file");
  const args = [...command, "--tool", agent, ...window ? ["--window", String(window)] : [], path];
  return JSON.parse(await pare(run, args, { stdin: JSON.stringify(input), seconds }));
}

/** A context of fewer tokens is left alone, so pare need not be asked. It says how many with its first advice. */
let leastTokens = 0;

/**
 * `{ action, reason, saving }` if a compaction pays at this moment: a "trim" at once, or to "summarise" in the background.
 * `conversation()` gives `{ agent, path, window }`, or nothing if pare is to start none there.
 */
export async function advice(run, moment, conversation) {
  if (moment.tokens < leastTokens) return undefined;
  try {
    const about = await conversation(), record = about && await askPare(run, ["advise-compaction"], about, moment);
    leastTokens = record?.least_tokens ?? leastTokens;
    return record?.action === "trim" || record?.action === "summarise" ? record : undefined;
  } catch {
    // Nobody has asked for anything, and the next compaction will say what is wrong.
    return undefined;
  }
}

/** The `history` from before the last compaction, if it can be had, and a `notice` for the user. */
export async function undoing(run, options) {
  try {
    const record = await askPare(run, ["cat-history", "--held", "--undo"], options, options.held);
    const [before, after] = [record.context_tokens_before, record.context_tokens_after].map(grouped);
    if (record.outcome !== "trimmed") return { notice: `the ${after} tokens from before would fill the window again` };
    return { history: record.history, notice: `the last compaction is undone: ${before} → ${after} tokens.` };
  } catch (error) {
    return { notice: firstLine(error) };
  }
}

/**
 * One compaction, by `pare cat-history`. Of its options:
 * - `summarise` asks the agent's model, and gives `{ text }`, with `through` if the model saw the conversation only
 *   up to the message with that id. It throws if there is none. Without it, no model is asked.
 * - `summary` is such a pair that was written ahead.
 * - `instructed` says that the user gave instructions for a summary, and so gets one whatever the settings say.
 * - `wholeAfter` is the id of a message after which the client itself would keep everything.
 * - `overhead` is the tokens that the client sends besides the history.
 * - `why` is the `advice` on which pare started this compaction.
 *
 * The `outcome` is `trimmed` with a `history`, `unchanged`, or `failed`. After a failure, the `summary` stands alone if
 * there is one. The `notice` is for the user.
 */
export async function compaction(run, options) {
  const { held, overhead, automatic, summarise, instructed, wholeAfter, why } = options;
  const ask = (more) =>
    askPare(run, ["cat-history", "--held"], options, { ...held, overhead, whole_after: wholeAfter, ...more });
  let { summary, obstacle } = options, record;
  try {
    if (summarise && !summary) {
      record = instructed ? undefined : await ask({ can_summarise: true });
      // When the client wants room, it would ask again at once.
      const willDo = record?.outcome === "trimmed" || (record?.outcome === "unchanged" && !automatic);
      if (!willDo) {
        record = undefined;
        ({ summary, obstacle } = await trySummary(summarise));
      }
    }
    record ??= await ask({ can_summarise: false, summary: summary?.text, whole_after: summary?.through ?? wholeAfter });
    return { ...resultOf(record, why, obstacle), summary: summary?.text, obstacle };
  } catch (error) {
    const instead = summary || (summarise && !obstacle) ? "the agent's summary stands alone" : "nothing was compacted";
    const notice = `${instead}, because pare failed: ${firstLine(error)}`;
    return { outcome: "failed", summary: summary?.text, notice };
  }
}

async function trySummary(summarise) {
  try {
    const summary = await summarise();
    return summary.text?.trim() ? { summary } : { obstacle: "the model wrote none" };
  } catch (error) {
    return { obstacle: firstLine(error) };
  }
}

function resultOf({ outcome, history, summarised, kept, folded, ...sizes }, why, obstacle) {
  const [before, after] = [sizes.context_tokens_before, sizes.context_tokens_after].map(grouped);
  const summary = summarised ? "with a summary" : `with no summary${obstacle ? ` (${obstacle})` : ""}`;
  if (outcome === "unchanged") {
    return { outcome, notice: `nothing to trim in ${before} tokens${obstacle ? `, ${summary}` : ""}` };
  }
  if (outcome === "too-large") {
    const rest = summarised ? "so the agent's summary stands alone" : summary;
    return { outcome: "failed", notice: `a trim leaves ${after} of ${before} tokens, which is too many, ${rest}` };
  }
  if (outcome !== "trimmed") throw new Error("this extension does not know its answer. Run `pare setup` again");
  const done = described({ ...sizes, kept, folded }, summary);
  const notice = why ? `compacted because ${why.reason}. This ${why.saving}: ${done} /pare undo takes it back.` : done;
  return { outcome, history, tokens: sizes.context_tokens_after, notice };
}

/** What a history from pare has kept and folded, as a line for the user. `summary` is a few words on that. */
export function described({ context_tokens_before: before, context_tokens_after: after, kept, folded }, summary) {
  return `${grouped(before)} → ${grouped(after)} tokens, ${summary}. Kept ${listed(kept)}; folded ${listed(folded)}.`;
}

/** Such as "2 prompts, 1 answer and 14 steps". */
function listed(tally) {
  const parts = Object.entries(tally).filter(([, count]) => count)
    .map(([plural, count]) => `${grouped(count)} ${count === 1 ? plural.slice(0, -1) : plural}`);
  return parts.join(", ").replace(/, (?!.*, )/, " and ") || "nothing";
}

/** The question that asks a model for a summary, where the client's own cannot be used. */
export function summaryRequest() {
  return `Respond with TEXT ONLY, and call no tool. Write a summary of the conversation so far, inside <summary> tags.

It will replace the tool calls and their results, and in time the oldest prompts and answers. Whoever goes on with the \
work has nothing else to tell them what those showed, so be thorough and exact. Take in all of any earlier summary. Cover:

1. What the user wants. Quote each instruction, constraint and preference that still holds, above all what must not be done.
2. What was found out: causes, values, names, paths, and the lines of code or output that mattered.
3. What was decided, and why. What was tried and did not work.
4. The files that were changed, and how. Each check that was run, and what it showed.
5. What is in progress, with the code that is being edited, and what is left to do. Then the very next step.

Attribute to the user only what the user wrote.`;
}

/** The summary in a model's reply to `summaryRequest`. */
export function summaryIn(reply) {
  const text = reply.replace(/^\s*<analysis>[^]*?<\/analysis>/, "");
  return (/<summary>([^]*)<\/summary>/.exec(text)?.[1] ?? text).trim();
}

/** Where the context goes, as lines for the user. */
export async function show(run, path) {
  const { context_tokens: total, context_by_kind: kinds } = JSON.parse(await pare(run, ["info", "--json", path]));
  const rows = Object.entries(kinds).filter(([, tokens]) => tokens).sort((a, b) => b[1] - a[1]).map(([kind, tokens]) =>
    `${(KINDS[kind] ?? kind).padEnd(13)}${grouped(tokens).padStart(9)} ${"█".repeat(Math.round(30 * tokens / total))}`
  );
  return [`the conversation is about ${grouped(total)} tokens`, ...rows, COMMAND_USAGE].join("\n");
}

/** The recall tool's result. */
export async function recall(run, path, { ref, find }) {
  if (!ref && !find) throw new Error("give ref, find or both");
  const words = [...find ? [`--find=${find}`] : [], ...ref ? ["--", ...String(ref).trim().split(/\s+/)] : []];
  const text = await pare(run, ["recall", "--session", path, ...words]);
  if (text.length <= LONGEST_RECALL) return text;
  return text.slice(0, LONGEST_RECALL - CUT_HERE.length).toWellFormed() + CUT_HERE;
}

/** What `pare setup --status` is told: the version of the pare that the extension reaches, or why it reaches none. */
export function health(run) {
  return pare(run, ["--version"]).catch((error) => error.message);
}

function firstLine({ message }) {
  return String(message).split("\n")[0].slice(0, 300);
}

function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
