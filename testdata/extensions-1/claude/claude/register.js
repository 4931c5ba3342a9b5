// pare's mod for Claude Code. It carries messages between the client and `pare cat-history`, and decides nothing.
import { breakdown, COMMAND_DESCRIPTION, compaction, health, INSTRUCTED, recall, RECALL_TOOL } from "../shared.js";

const REDRAW_MS = 200;
/** A mod cannot ask for a subagent's window, and its model may have a smaller one than the session's. */
const SUBAGENT_WINDOW = 200_000;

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
async function windowOf($, agentId) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  return Math.min(context.breakdown?.rawMaxTokens ?? context.window, agentId ? SUBAGENT_WINDOW : Infinity);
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
      window: await windowOf($, e.agentId),
      held: { rows: e.messages.map(describeRow), running: automatic },
      automatic,
      seconds: await $.env.get("PARE_COMPACT_TIMEOUT"),
    });
    if (outcome === "unchanged") return { skip: notice };
    // The client draws the new history in full, which would push a line that came sooner out of sight.
    if (outcome === "trimmed") $.clock.after(REDRAW_MS, () => $.ui.log(notice));
    else $.ui.log(notice);
    if (!history) return next(e);
    const own = new Map(e.messages.map((message) => [message.handle, message]));
    const messages = history.messages.map((row) => own.get(row.handle) ?? row);
    return outcome === "trimmed" ? { messages } : next({ ...e, messages });
  });

  on("command.run", { command: "pare" }, async ($) => {
    const lines = await breakdown(runner($), await transcript($)).catch(({ message }) => message);
    // A compaction cannot start inside a command. The command's own text would be copied by every later one.
    $.clock.after(0, async () => {
      await $.command.run({ command: "compact" });
      for (const line of lines.split("\n")) $.ui.log(line);
    });
    return {};
  });

  // Text that a compaction had to build as the user's would be drawn as a prompt.
  on("ui.render", { component: "UserMessage" }, ($, e, next) => {
    const isBuilt = /^<(system-reminder|pare-note)>\n[^]*<\/\1>$/.test(e.props.text ?? "");
    return isBuilt ? $.ui.resolve(e).Text({ dimColor: true, children: ["  (kept by pare)"] }) : next(e);
  });

  on("tool.call", { tool: "mcp__pare__recall" }, async ($, e) => {
    try {
      return { result: await recall(runner($), await transcript($, e.agentId), e) };
    } catch (error) {
      return { deny: error.message };
    }
  });
}
