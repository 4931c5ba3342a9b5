// pare's plugin for OpenCode. The client writes its own summary, and each later request gets the record before it.
// Nothing is stored: pare works the record out from the session, and it comes out the same every time.
import process from "node:process";
import { addPareToPath, answerCheck, runner } from "../node.js";
import { described, pare, recall, RECALL_TOOL } from "../shared.js";

/** For each session, pare's reply for its latest compaction. A failure is kept too, so that only one request waits. */
const replies = new Map();

/** The messages that go before the compaction whose message has the id `compaction`. */
async function recordBefore(compaction, { session, directory, windowOf, tell }) {
  async function ask() {
    try {
      const stdin = JSON.stringify({ session, compaction, window: await windowOf() });
      const options = { stdin, seconds: process.env.PARE_COMPACT_TIMEOUT };
      const reply = JSON.parse(await pare(runner(directory), ["answer-hook", "opencode"], options));
      if (reply.history) tell(described(reply, "beside the summary"));
      return reply.history?.messages ?? [];
    } catch (error) {
      tell(`the summary stands alone, because pare failed: ${error.message}`);
      return [];
    }
  }
  if (replies.get(session)?.compaction !== compaction) replies.set(session, { compaction, messages: ask() });
  return structuredClone(await replies.get(session).messages);
}

/** Version 2.x. */
async function setup(ctx) {
  const { directory } = ctx.location;
  const models = async () => (await ctx.model.list()).data;

  async function addRecord({ sessionID, model, messages }) {
    const at = messages.findIndex(({ content }) => content[0]?.text?.startsWith("<conversation-checkpoint>"));
    if (at < 0) return;
    const isModel = ({ id, providerID }) => id === model.id && providerID === model.providerID;
    const windowOf = async () => (await models()).find(isModel)?.limit.context;
    // A plugin in the server of 2.x has no way to the screen.
    const tell = (notice) => console.error(`pare: ${notice}`);
    messages.splice(at, 0, ...await recordBefore(messages[at].id, { session: sessionID, directory, windowOf, tell }));
  }

  async function register() {
    await ctx.session.hook("context", addRecord);
    // The request for the next summary then starts as the others did, and reads their cache.
    await ctx.session.hook("compaction", addRecord);
    await ctx.tool.transform((tools) =>
      tools.add({
        name: "pare_recall",
        description: RECALL_TOOL.description,
        input: RECALL_TOOL.schema,
        options: { codemode: false },
        execute: async (input, { sessionID }) => ({ content: await recall(runner(directory), sessionID, input) }),
      })
    );
  }

  addPareToPath();
  const registered = register();
  await answerCheck(() => registered.then(models));
  await registered;
}

/** Version 1.x. */
async function server({ client, directory }) {
  async function addRecord(_, { messages }) {
    const at = messages.findIndex(({ parts }) => parts.some(({ type }) => type === "compaction"));
    const { id, sessionID, model } = messages[at]?.info ?? {};
    if (at < 0 || !messages.some(({ info }) => info.summary === true && info.parentID === id)) return;
    async function windowOf() {
      const { providers } = (await client.config.providers()).data;
      return providers.find(({ id }) => id === model.providerID)?.models[model.modelID]?.limit.context;
    }
    const tell = (message) =>
      client.tui.showToast({ body: { title: "pare", message, variant: "info" } }).catch(() => {});
    messages.splice(at, 0, ...await recordBefore(id, { session: sessionID, directory, windowOf, tell }));
  }

  addPareToPath();
  // The server answers no call until its plugins have loaded.
  await answerCheck(() => {
    if (!client.config?.providers || !client.tui?.showToast) throw new Error("it has no calls for models and notices");
  });
  return {
    "experimental.chat.messages.transform": addRecord,
    tool: {
      pare_recall: {
        description: RECALL_TOOL.description,
        args: RECALL_TOOL.schema.properties,
        execute: (input, { sessionID }) => recall(runner(directory), sessionID, input),
      },
    },
  };
}

export default { id: "pare", setup, server };
