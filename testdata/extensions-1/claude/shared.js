// What the extensions for Claude Code and Pi have in common. Claude Code gives a mod no Node, so this is plain JavaScript.
// Each passes in `run(argv, { stdin, timeoutMs })`, which resolves to `{ exitCode, stdout, stderr }`, and rejects if the
// program cannot start or takes too long.

const INSTALLED = ["/home/user/bin/pare"];
const TIMEOUT_SECONDS = 30;
const LONGEST_RECALL = 50_000;
const KINDS = { prompt: "prompts", answer: "answers", call: "tool calls", result: "tool results", image: "images" };

export const COMMAND_DESCRIPTION = "Show where the context goes, and trim it";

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

/** The record of `pare cat-history`, with a `notice` for the user. After a failure it has no `history`. */
export async function compaction(run, { agent, path, window, held, automatic, seconds }) {
  const started = Date.now();
  try {
    if (!path) throw new Error("this session is not saved in a file");
    const args = ["cat-history", "--tool", agent, ...window ? ["--window", String(window)] : [], "--held", path];
    const record = JSON.parse(await pare(run, args, { stdin: JSON.stringify(held), seconds }));
    const [before, after] = [record.context_tokens_before, record.context_tokens_after].map(grouped);
    // The client wants room, and would ask again at once.
    const outcome = record.outcome === "unchanged" && automatic ? "too-large" : record.outcome;
    const notice = {
      "trimmed": `${before} → ${after} tokens in ${((Date.now() - started) / 1000).toFixed(1)} s`,
      "unchanged": `nothing to trim in ${before} tokens`,
      "too-large": `a trim leaves ${after} of ${before} tokens, which is too many, so the agent summarises that`,
    }[outcome];
    if (!notice || !record.history) throw new Error("this extension does not know its answer. Run `pare setup` again");
    return { outcome, history: record.history, notice, before: record.context_tokens_before };
  } catch (error) {
    return { outcome: "failed", notice: `the agent summarises, because pare failed: ${error.message.split("\n")[0]}` };
  }
}

export const INSTRUCTED = "the agent summarises, because a trim takes no instructions";

/** Where the context goes, as lines for the user. */
export async function breakdown(run, path) {
  const { context_tokens: total, context_by_kind: kinds } = JSON.parse(await pare(run, ["info", "--json", path]));
  const rows = Object.entries(kinds).filter(([, tokens]) => tokens).sort((a, b) => b[1] - a[1]).map(([kind, tokens]) =>
    `${(KINDS[kind] ?? kind).padEnd(13)}${grouped(tokens).padStart(9)} ${"█".repeat(Math.round(30 * tokens / total))}`
  );
  return [`the context was about ${grouped(total)} tokens`, ...rows].join("\n");
}

/** The recall tool's result. */
export async function recall(run, path, { ref, find }) {
  if (!ref && !find) throw new Error("give ref, find or both");
  const words = [...find ? [`--find=${find}`] : [], ...ref ? ["--", ...String(ref).trim().split(/\s+/)] : []];
  const text = await pare(run, ["recall", "--session", path, ...words]);
  if (text.length <= LONGEST_RECALL) return text;
  return `${text.slice(0, LONGEST_RECALL).toWellFormed()}\n[Cut here. Add find to see the parts that match.]`;
}

/** What `pare setup --status` is told: the version of the pare that the extension reaches, or why it reaches none. */
export function health(run) {
  return pare(run, ["--version"]).catch((error) => error.message);
}

function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
