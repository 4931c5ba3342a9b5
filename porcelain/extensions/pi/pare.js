// pare's extension for Pi. It carries messages between the client and pare, which decides what is kept and when.
// @ts-ignore: Pi supplies this package to its extensions.
import { AssistantMessageComponent, UserMessageComponent } from "@earendil-works/pi-coding-agent";
import { addPareToPath, answerCheck, runner } from "../node.js";
import { COMMAND_DESCRIPTION, COMMAND_USAGE, recall, RECALL_TOOL, show } from "../shared.js";
import { Compactions, tell } from "./compactions.js";
import { firstKept, undo, withCarried } from "./entries.js";
import { Summariser } from "./summary.js";
import { compactWhenItPays } from "./when.js";

export default function (pi) {
  addPareToPath();
  const summariser = new Summariser(pi), compactions = new Compactions(pi, summariser);
  compactWhenItPays(pi, summariser, compactions);

  pi.on("context", ({ messages }, { sessionManager }) => ({ messages: withCarried(messages, sessionManager) }));

  pi.on("session_start", (_, ctx) =>
    answerCheck(async () => {
      firstKept(pi, ctx);
      await summariser.rehearse(ctx);
    }));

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
    getArgumentCompletions: (typed) =>
      ["trim", "undo"].filter((word) => word.startsWith(typed) && word !== typed).map((value) => ({
        value,
        label: value,
      })),
    async handler(words, ctx) {
      const word = words.trim();
      if (!word) return tell(ctx, await overview(ctx));
      if (word !== "trim" && word !== "undo") return tell(ctx, COMMAND_USAGE);
      await ctx.waitForIdle();
      if (word === "trim") await compactions.start(ctx, await compactions.prepare(ctx, {}));
      else tell(ctx, await undo(pi, ctx));
    },
  });

  pi.registerTool({
    name: "pare_recall",
    label: "Recall",
    description: RECALL_TOOL.description,
    parameters: RECALL_TOOL.schema,
    async execute(_id, input, signal, _update, { cwd, sessionManager }) {
      const text = await recall(runner(cwd, signal), sessionManager.getSessionFile(), input);
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}

async function overview({ cwd, sessionManager }) {
  const path = sessionManager.getSessionFile();
  if (!path) return "this session is not saved in a file";
  // Pi writes the file with the first message.
  if (!sessionManager.getEntries().some(({ message }) => message)) return `the conversation is empty\n${COMMAND_USAGE}`;
  return await show(runner(cwd), path).catch(({ message }) => message);
}
