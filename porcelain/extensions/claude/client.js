// What the mod asks of Claude Code about a conversation: the session's own, or with `agentId` a subagent's.

/** A mod cannot ask for a subagent's window, and its model may have a smaller one than the session's. */
const SUBAGENT_WINDOW = 200_000;
/** About what the client adds after a compaction: its lists of tools and agents, and the environment. */
const ANNOUNCED_TOKENS = 4000;

export function runner($) {
  return async (argv, options) => {
    const result = await $.process.run(argv, options);
    if (result.isStdoutTruncated) throw new Error("its answer is longer than a mod may read");
    return result;
  };
}

export async function transcript($, agentId) {
  const { transcriptPath } = await $.session.info();
  return transcriptPath && agentId
    ? transcriptPath.replace(/\.jsonl$/, () => `/subagents/agent-${agentId}.jsonl`)
    : transcriptPath;
}

/** What the calls in shared.js need to know of a conversation, and whether the client compacts it by itself. */
export async function conversation($, agentId) {
  const { context: { breakdown, window } } = await $.session.usage({ breakdown: "summary" });
  const besides = breakdown?.categories.filter(({ kind, id }) => kind === "used" && id && id !== "messages") ?? [];
  return {
    agent: "claude",
    path: await transcript($, agentId),
    // The client may be set to compact in less than its model's window.
    window: Math.min(breakdown?.rawMaxTokens ?? window, agentId ? SUBAGENT_WINDOW : Infinity),
    overhead: besides.reduce((sum, { tokens }) => sum + tokens, ANNOUNCED_TOKENS),
    seconds: await $.env.get("PARE_COMPACT_TIMEOUT"),
    compactsItself: breakdown?.isAutoCompactEnabled === true,
  };
}

/** The messages of a compaction, as `pare cat-history --held` takes them. */
export function heldRows(messages) {
  return messages.map(({ handle, text, toolUses, toolResults = [] }) => {
    const texts = [text, ...toolUses.map(({ input }) => JSON.stringify(input)), ...toolResults.map(({ text }) => text)];
    return {
      handle,
      characters: texts.reduce((sum, { length }) => sum + length, 0),
      calls: toolUses.map(({ tool_use_id }) => tool_use_id),
      results: toolResults.map(({ tool_use_id }) => tool_use_id),
    };
  });
}
