// pare's mod for Claude Code. It carries messages between the client and `pare cat-history`, and decides nothing.
import { breakdown, COMMAND_DESCRIPTION, compaction, health, INSTRUCTED, recall, RECALL_TOOL } from "../shared.js";

function runner($) {
  return async (argv, options) => {
    const result = await $.process.run(argv, options);
    if (result.isStdoutTruncated) throw new Error("its answer is longer than a mod may read");
    return result;
  };
}

async function transcript($, agentId) {
  const { transcriptPath } = await $.session.info();
  return transcriptPath && agentId
    ? transcriptPath.replace(/\.jsonl$/, () => `/subagents/agent-${agentId}.jsonl`)
    : transcriptPath;
}

/** The client may be set to compact in less than its model's window. */
async function windowOf($) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  return context.breakdown?.rawMaxTokens ?? context.window;
}

function describeRow({ handle, text, toolUses, toolResults = [] }) {
  const texts = [text, ...toolUses.map(({ input }) => JSON.stringify(input)), ...toolResults.map(({ text }) => text)];
  return {
    handle,
    characters: texts.reduce((sum, { length }) => sum + length, 0),
    calls: toolUses.map(({ tool_use_id }) => tool_use_id),
    results: toolResults.map(({ tool_use_id }) => tool_use_id),
  };
}

export function register(on) {
  on("session.start", async ($, e, next) => {
    await $.command.register({ name: "pare", description: COMMAND_DESCRIPTION });
    await $.tool.register({
      name: "recall",
      description: RECALL_TOOL.description,
      inputSchema: RECALL_TOOL.schema,
      isDeferred: false,
      isReadOnly: true,
      isConcurrencySafe: true,
    });
    const report = await $.env.get("PARE_CHECK");
    if (report) await $.fs.write(report, await health(runner($)));
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    if (e.trigger === "precompute") return { skip: "pare compacts when it is due" };
    if (e.instructions?.trim()) {
      $.ui.log(INSTRUCTED);
      return next(e);
    }
    const automatic = e.trigger === "auto";
    const { outcome, history, notice } = await compaction(runner($), {
      agent: "claude",
      path: await transcript($, e.agentId),
      window: await windowOf($),
      held: { rows: e.messages.map(describeRow), running: automatic },
      automatic,
      seconds: await $.env.get("PARE_COMPACT_TIMEOUT"),
    });
    if (outcome === "unchanged") return { skip: notice };
    $.ui.log(notice);
    if (!history) return next(e);
    const own = new Map(e.messages.map((message) => [message.handle, message]));
    const messages = history.messages.map((row) => own.get(row.handle) ?? row);
    return outcome === "trimmed" ? { messages } : next({ ...e, messages });
  });

  on("command.run", { command: "pare" }, async ($) => {
    const text = await breakdown(runner($), await transcript($)).catch((error) => ({ error }));
    if (text.error) return { text: text.error.message, isTextDisplayOnly: true };
    // A compaction cannot start inside a command.
    $.clock.after(0, () => $.command.run({ command: "compact" }));
    return { text, isTextDisplayOnly: true };
  });

  on("tool.call", { tool: "mcp__pare__recall" }, async ($, e) => {
    try {
      return { result: await recall(runner($), await transcript($, e.agentId), e) };
    } catch (error) {
      return { deny: error.message };
    }
  });
}
