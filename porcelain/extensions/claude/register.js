// pare's mod for Claude Code. It carries messages between the client and pare's plumbing, which decides.
import { COMMAND_DESCRIPTION, COMMAND_HINT, COMMAND_USAGE, health, recall, RECALL_TOOL, show } from "../shared.js";
import { registerBuiltIn } from "./built_in.js";
import { conversation, runner, transcript } from "./client.js";
import { order, registerOrders } from "./orders.js";

export function register(on) {
  registerBuiltIn(on);
  registerOrders(on);

  on("session.start", async ($, e, next) => {
    await $.command.register({ name: "pare", description: COMMAND_DESCRIPTION, argumentHint: COMMAND_HINT });
    await $.tool.register({
      name: "recall",
      description: RECALL_TOOL.description,
      inputSchema: RECALL_TOOL.schema,
      isDeferred: false,
      isReadOnly: true,
      isConcurrencySafe: true,
    });
    const report = await $.env.get("PARE_CHECK");
    if (report) await $.fs.write(report, await tryCalls($));
    return next(e);
  });

  on("command.run", { command: "pare" }, async ($, e) => {
    const word = e.args.trim();
    if (!word) return { text: await show(runner($), await transcript($)).catch(({ message }) => message) };
    if (word !== "trim" && word !== "undo") return { text: COMMAND_USAGE };
    const hasAnswer = (await $.session.messages()).some(({ role }) => role === "assistant");
    if (!hasAnswer) return { text: `there is nothing to ${word} yet` };
    order($, word);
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

/** For `pare setup --status`: makes the calls that a compaction needs. */
async function tryCalls($) {
  try {
    await conversation($);
    await $.session.messages({ last: 1 });
    await $.settings.read({ key: "hooks" });
    await $.store.keys();
  } catch (error) {
    return `client: ${error.message}`;
  }
  return health(runner($));
}
