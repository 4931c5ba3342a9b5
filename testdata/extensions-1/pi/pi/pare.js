// pare's extension for Pi. It carries messages between the client and `pare cat-history`, and decides nothing.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
// @ts-ignore: Pi supplies this package to its extensions.
import { AssistantMessageComponent, UserMessageComponent } from "@earendil-works/pi-coding-agent";
import { breakdown, COMMAND_DESCRIPTION, compaction, health, INSTRUCTED, recall, RECALL_TOOL } from "../shared.js";

function runner({ cwd }, signal) {
  return ([program, ...args], { stdin, timeoutMs: timeout }) =>
    new Promise((resolve, reject) => {
      const options = { cwd, signal, timeout, killSignal: "SIGKILL", maxBuffer: Infinity, windowsHide: true };
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        if (typeof error?.code === "string") reject(error);
        else if (error?.killed) reject(new Error("timed out"));
        else resolve({ exitCode: error ? error.code ?? error.signal : 0, stdout, stderr });
      });
      // A pare that has failed does not read its input, and its status says so.
      child.stdin.on("error", () => {}).end(stdin);
    });
}

/** The messages that stand for the latest compaction, if that is pare's. */
function carriedMessages(sessionManager) {
  const branch = sessionManager.getBranch(), at = branch.findLastIndex(({ type }) => type === "compaction");
  if (!branch[at]?.details?.pare) return undefined;
  return branch.slice(branch.findIndex(({ id }) => id === branch[at].firstKeptEntryId), at)
    .filter(({ type, customType, data }) => type === "custom" && customType === "pare" && data?.message)
    .map(({ data }) => data.message);
}

/** Has Pi summarise these messages. It goes on with the object that it has handed over. */
function summarise(preparation, messages) {
  Object.assign(preparation, { messagesToSummarize: messages, previousSummary: undefined });
}

export default async function (pi) {
  // The model's shell inherits this, and so finds a `pare`.
  const bin = fileURLToPath(new URL("../bin", import.meta.url));
  if (!process.env.PATH?.split(delimiter).includes(bin)) process.env.PATH += delimiter + bin;
  if (process.env.PARE_CHECK) writeFileSync(process.env.PARE_CHECK, await health(runner({})));
  // What the user is told once a compaction has ended, and what /pare adds to that.
  let notice, lines;

  async function compact({ preparation, customInstructions, reason, signal }, ctx) {
    const { sessionManager } = ctx;
    if (customInstructions?.trim()) return { notice: INSTRUCTED };
    // pare goes by the file, whose last line does not show a move in the tree.
    if (sessionManager.getEntries().at(-1)?.id !== sessionManager.getLeafId()) pi.appendEntry("pare");
    const { outcome, history, notice } = await compaction(runner(ctx, signal), {
      agent: "pi",
      path: sessionManager.getSessionFile(),
      window: ctx.model?.contextWindow,
      held: { leaf: sessionManager.getLeafId() },
      automatic: reason !== "manual",
      seconds: process.env.PARE_COMPACT_TIMEOUT,
    });
    if (signal.aborted) return { result: { cancel: true } };
    if (outcome === "unchanged") return { notice, result: { cancel: true } };
    if (outcome === "failed") return { notice };
    if (outcome === "too-large") {
      summarise(preparation, history.entries.map(({ message }) => message));
      Object.assign(preparation, { turnPrefixMessages: [], isSplitTurn: false });
      return { notice, isPrepared: true };
    }
    const [firstKeptEntryId] = history.entries.map((data) => {
      pi.appendEntry("pare", data);
      return sessionManager.getLeafId();
    });
    const { tokensBefore } = preparation;
    const entry = { summary: history.summary, firstKeptEntryId, tokensBefore, details: { pare: 1 } };
    return { notice, result: { compaction: entry } };
  }

  pi.on("session_before_compact", async (event, ctx) => {
    const { result, isPrepared, ...said } = await compact(event, ctx), carried = carriedMessages(ctx.sessionManager);
    notice = said.notice;
    if (!result && !isPrepared && carried) {
      summarise(event.preparation, [...carried, ...event.preparation.messagesToSummarize]);
    }
    return result;
  });

  for (const ending of ["session_compact", "session_compact_failed"]) {
    pi.on(ending, (_, { ui, mode }) => {
      const text = [notice, lines].filter(Boolean).join("\n");
      notice = lines = undefined;
      if (!text) return;
      const tell = () => ui.notify(`pare: ${text}`, "info");
      // The terminal UI draws the conversation anew after this, which would wipe the line out.
      if (mode === "tui") setTimeout(tell);
      else tell();
    });
  }

  pi.on("context", ({ messages }, ctx) => {
    const carried = carriedMessages(ctx.sessionManager);
    const at = carried ? messages.findIndex(({ role }) => role === "compactionSummary") : -1;
    if (at >= 0) return { messages: messages.toSpliced(at, 1, ...structuredClone(carried)) };
  });

  // Pi shows only what a compaction keeps, so the screen would be empty.
  pi.registerEntryRenderer("pare", ({ data }) => {
    const { role, content } = data?.message ?? {};
    const texts = typeof content === "string" ? [{ type: "text", text: content }] : content ?? [];
    const said = texts.filter(({ type }) => type === "text");
    if (!said.length) return undefined;
    if (role === "user") return new UserMessageComponent(said.map(({ text }) => text).join("\n"));
    if (role === "assistant") return new AssistantMessageComponent({ ...data.message, content: said });
  });

  pi.registerCommand("pare", {
    description: COMMAND_DESCRIPTION,
    async handler(_, ctx) {
      await ctx.waitForIdle();
      lines = await breakdown(runner(ctx), ctx.sessionManager.getSessionFile()).catch(({ message }) => message);
      ctx.compact();
    },
  });

  pi.registerTool({
    name: "pare_recall",
    label: "Recall",
    description: RECALL_TOOL.description,
    parameters: RECALL_TOOL.schema,
    async execute(_id, input, signal, _update, ctx) {
      const text = await recall(runner(ctx, signal), ctx.sessionManager.getSessionFile(), input);
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}
