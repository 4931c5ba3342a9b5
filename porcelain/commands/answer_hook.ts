import { agentNamed } from "../../plumbing/agents/mod.ts";
import type { HookReply } from "../../plumbing/model/extension.ts";
import { command, usageError } from "../cli/command.ts";
import { stdinObject } from "../cli/stdin.ts";
import { plainLine } from "../output/plain.ts";
import { printRecords } from "../output/print.ts";

export default command({
  args: "AGENT",
  description:
    "Reads one event of an agent's hooks, and prints the reply. The hooks that `pare setup` installs run this.",
  examples: ["pare answer-hook codex < event.json"],
  flags: {},
  async run(_, [name]): Promise<void> {
    const agent = agentNamed(name), { hooks, linkUncompacted } = agent?.extension ?? {};
    if (agent && linkUncompacted) {
      const { recordReply } = await import("../setup/record_reply.ts");
      return printRecords([await recordReply(agent, stdinObject("answer-hook"))]);
    }
    if (!agent || !hooks) throw usageError(`pare installs no hooks in "${name}"`);
    const request = hooks.request(stdinObject("answer-hook"));
    // A hook runs for every prompt, and nearly none is for pare.
    if (!request) return;
    const { hookReply } = await import("../setup/hook_reply.ts");
    const failure = (error: Error): HookReply => ({ notice: `pare failed: ${plainLine(error.message)}` });
    printRecords([hooks.reply(request, await hookReply(agent, request).catch(failure))]);
  },
});
