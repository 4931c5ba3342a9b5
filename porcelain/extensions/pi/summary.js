// Pi's own summary, asked for in a way that reads the cache. Pi would send its question with a flattened copy of the
// conversation, cut to 2,000 characters a result. Here the question follows the conversation as the model last saw it.
// @ts-ignore: Pi supplies these packages to its extensions.
import { collapseSystemMessages, isContextOverflow } from "@earendil-works/pi-ai";
// @ts-ignore: As above.
import { compact, convertToLlm, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { summaryIn } from "../shared.js";
import { compactionSettings, entriesAfter, withCarried } from "./entries.js";

const NO_TOOLS = "Respond with TEXT ONLY, and call no tool.";
const EMPTY_CONVERSATION = /^<conversation>\s*<\/conversation>\s*/;
const FILE_LISTS = { read: "read", write: "written", edit: "edited" };

export class Summariser {
  #pi;
  /** The latest request: its messages as other extensions have left them, and the entry that it ended with. */
  #sent;
  /** Of the latest run. An extension that is asked later may yet force a system prompt in it. */
  #promptOptions;

  constructor(pi) {
    this.#pi = pi;
    pi.on("before_agent_start", ({ systemPromptOptions }) => void (this.#promptOptions = systemPromptOptions));
    pi.on("context_with_system", ({ messages }, { sessionManager }) => {
      this.#sent = { messages, leaf: sessionManager.getLeafId() };
    });
  }

  /**
   * Takes the conversation as it stands, and gives a function that has it summarised, as `{ text, usage }`. With
   * `atAnyPrice`, a failure is followed by smaller requests, of which the last reads no cache. `isTooLong` says that the
   * whole conversation has been refused already.
   */
  prepare(ctx, { instructions, signal, atAnyPrice, isTooLong }) {
    const { model, modelRegistry, sessionManager } = ctx, level = this.#pi.getThinkingLevel();
    const { transport, thinkingBudgets, images } = this.#pi.getSettings();
    const all = this.#messages(sessionManager), whole = images?.blockImages ? all.map(withoutImages) : all;
    const fileOps = filesOf(sessionManager.getBranch()), settings = compactionSettings(this.#pi, ctx);
    const options = {
      sessionId: sessionManager.getSessionId(),
      reasoning: level === "off" ? undefined : level,
      // The conversation's state on the provider's side is not to move on.
      disableContinuation: true,
      ...{ transport, thinkingBudgets, signal },
    };
    let reply;

    async function ask(messagesToSummarize, send) {
      const stream = (_, context, own) => ({
        result: async () => withBareSummary(reply = await send(context, own).result()),
      });
      const preparation = {
        firstKeptEntryId: "unused",
        messagesToSummarize,
        turnPrefixMessages: [],
        fileOps,
        settings,
      };
      const noKey = [undefined, undefined];
      const { summary, usage } = await compact(preparation, model, ...noKey, instructions, signal, level, stream);
      return { text: summary, usage };
    }
    const after = (messages) =>
      ask(
        [],
        (context) => modelRegistry.streamSimple(model, { messages: [...messages, questionIn(context)] }, options),
      );
    const flattened = (messages) => ask(messages, (context, own) => modelRegistry.streamSimple(model, context, own));

    return async () => {
      if (!atAnyPrice) return after(whole);
      const answered = upToLatestAnswer(whole);
      for (const messages of isTooLong ? [answered] : [whole, answered]) {
        try {
          return await after(messages);
        } catch (error) {
          if (signal.aborted) throw error;
          if (!reply || (reply.stopReason !== "length" && !isContextOverflow(reply))) break;
        }
      }
      return flattened(whole.filter(({ role }) => role !== "system"));
    };
  }

  /** Makes the calls that a summary needs, with a stand-in for the model. Throws if this Pi has changed or lacks one. */
  async rehearse({ model, modelRegistry, sessionManager }) {
    if (!modelRegistry.streamSimple) throw new Error("it lets no extension ask the model");
    const reply = { stopReason: "stop", content: [{ type: "text", text: "A summary." }] };
    const streamSimple = () => ({ result: () => Promise.resolve(reply) });
    const ctx = { model: model ?? {}, modelRegistry: { streamSimple }, sessionManager };
    await this.prepare(ctx, {})();
  }

  /** What the next request would start with. */
  #messages(sessionManager) {
    const later = this.#sent && entriesAfter(sessionManager, this.#sent.leaf);
    const messages = later && !later.some(({ type }) => type === "context_edit")
      ? [...this.#sent.messages, ...later.flatMap(sessionEntryToContextMessages)]
      : storedMessages(sessionManager);
    const forced = this.#promptOptions?.forceSystemPrompt;
    if (forced === undefined) return convertToLlm(messages);
    const [{ toolsAdded, timestamp }, ...rest] = collapseSystemMessages({ messages }).messages;
    return convertToLlm([{ role: "system", content: forced, toolsAdded, timestamp }, ...rest]);
  }
}

/** Pi joins the system messages into one if an extension has changed the others. */
function storedMessages(sessionManager) {
  const stored = sessionManager.buildSessionProjection().messages, messages = withCarried(stored, sessionManager);
  return messages === stored ? stored : collapseSystemMessages({ messages }).messages;
}

/** The model has taken this much before. The results that follow stay in the record. */
function upToLatestAnswer(messages) {
  const at = messages.findLastIndex(({ role, stopReason }) => role === "assistant" && stopReason !== "error");
  return messages.slice(0, messages[at]?.stopReason === "toolUse" ? at : at + 1);
}

/** Pi's question, which it has put after an empty conversation. */
function questionIn({ messages }) {
  const question = messages.at(-1).content[0].text.replace(EMPTY_CONVERSATION, "");
  return { role: "user", content: [{ type: "text", text: `${NO_TOOLS}\n\n${question}` }], timestamp: Date.now() };
}

function withBareSummary(reply) {
  if (reply.stopReason === "aborted") throw new Error("it was cancelled");
  if (reply.stopReason !== "stop") return reply;
  const text = summaryIn(reply.content.map((node) => node.type === "text" ? node.text : "").join("\n"));
  // Pi would make a summary of its lists of files alone.
  if (!text) throw new Error("the model wrote none");
  return { ...reply, content: [{ type: "text", text }] };
}

/** As Pi sends a message if the user has blocked images. */
function withoutImages(message) {
  if (!Array.isArray(message.content)) return message;
  const nodes = message.content.filter(({ type }, at, all) => type !== "image" || all[at - 1]?.type !== "image");
  const blocked = { type: "text", text: "Image reading is disabled." };
  return { ...message, content: nodes.map((node) => node.type === "image" ? blocked : node) };
}

/** The files that Pi lists after a summary. It would forget those from before a compaction that was not its own. */
function filesOf(branch) {
  const files = { read: new Set(), written: new Set(), edited: new Set() };
  for (const { message } of branch) {
    const calls = message?.role === "assistant" ? message.content : message?.nestedCalls?.calls;
    for (const { name, arguments: input } of calls ?? []) {
      if (typeof input?.path === "string") files[FILE_LISTS[name]]?.add(input.path);
    }
  }
  return files;
}
