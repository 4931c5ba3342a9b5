// pare's entries in a Pi session. Each is a `custom` entry, which Pi stores and never sends, and its data has one of:
//   message   one message of the history that the next compaction keeps: a carrier
//   ahead     a summary that waits for its compaction
//   undone    the user has taken a compaction back
// @ts-ignore: Pi supplies this package to its extensions.
import { estimateTokens, findCutPoint, SettingsManager } from "@earendil-works/pi-coding-agent";

/** Where the latest messages alone fill more of the window than this, keeping them whole would not make room. */
const LARGEST_TAIL = 0.4;

const isCompaction = ({ type }) => type === "compaction";
const ownData = ({ type, customType, data }) => type === "custom" && customType === "pare" ? data ?? {} : {};

/** The messages, with those that pare's latest compaction carries in place of its text. */
export function withCarried(messages, sessionManager) {
  const branch = sessionManager.getBranch(), end = branch.findLastIndex(isCompaction);
  const at = messages.findIndex(({ role }) => role === "compactionSummary");
  if (at < 0 || !branch[end]?.details?.pare) return messages;
  const carriers = branch.slice(branch.findIndex(({ id }) => id === branch[end].firstKeptEntryId), end);
  return messages.toSpliced(at, 1, ...structuredClone(carriers.flatMap((entry) => ownData(entry).message ?? [])));
}

/** Appends the carriers of a history from `pare cat-history`, and gives the compaction that keeps them. */
export function carry(pi, sessionManager, { entries, summary }) {
  const [firstKeptEntryId] = entries.map((data) => {
    pi.appendEntry("pare", data);
    return sessionManager.getLeafId();
  });
  return { summary, firstKeptEntryId, details: { pare: 1 } };
}

/** What pare has noted under `key` since the latest compaction. */
export function noted(sessionManager, key) {
  const branch = sessionManager.getBranch(), since = branch.slice(branch.findLastIndex(isCompaction) + 1);
  return since.map((entry) => ownData(entry)[key]).findLast(Boolean);
}

/** The entries after the one with this id. Undefined if the user has gone back before it, or a compaction follows it. */
export function entriesAfter(sessionManager, id) {
  const branch = sessionManager.getBranch(), at = branch.findLastIndex((entry) => entry.id === id);
  return at < 0 || at < branch.findLastIndex(isCompaction) ? undefined : branch.slice(at + 1);
}

/** Whether no message has followed the entry with this id. Extensions may note things of their own at any time. */
export function endsAt(sessionManager, id) {
  return entriesAfter(sessionManager, id)?.every(({ type }) => type === "custom" || type === "usage") ?? false;
}

/** Pi's settings for compaction, with the model's own laid over them. */
export function compactionSettings(pi, { model }) {
  return SettingsManager.inMemory(pi.getSettings()).getCompactionSettings(model);
}

/** The id of the first entry that Pi's own compaction would keep whole. Undefined if it has nothing to compact. */
export function firstKept(pi, ctx) {
  const entries = ctx.sessionManager.buildContextEntries();
  const first = entries.findIndex(({ message }) => message && message.role !== "system");
  if (first < 0) return undefined;
  const { firstKeptEntryIndex } = findCutPoint(
    entries,
    first,
    entries.length,
    compactionSettings(pi, ctx).keepRecentTokens,
  );
  return firstKeptEntryIndex > first ? entries[firstKeptEntryIndex].id : undefined;
}

/** The id of the entry after which everything stays whole, so that nothing is lost of what Pi would keep. */
export function wholeAfter({ sessionManager, model }, firstKeptId) {
  const branch = sessionManager.getBranch(), tail = branch.slice(branch.findIndex(({ id }) => id === firstKeptId));
  const tokens = tail.reduce((sum, { message }) => sum + (message ? estimateTokens(message) : 0), 0);
  return tokens > model.contextWindow * LARGEST_TAIL ? undefined : tail[0].parentId;
}

/** Branches off before the latest compaction, and writes the work since then once more. Gives a line for the user. */
export async function undo(pi, ctx) {
  const { sessionManager } = ctx, branch = sessionManager.getBranch(), at = branch.findLastIndex(isCompaction);
  if (at < 0) return "there is no compaction to undo";
  const { details, firstKeptEntryId } = branch[at], leaf = sessionManager.getLeafId();
  const { parentId } = details?.pare ? sessionManager.getEntry(firstKeptEntryId) : branch[at];
  // In a fork, what a compaction took out has stayed behind in the source.
  const before = sessionManager.getBranch(parentId).map(({ id }) => id);
  if (!details?.pare && !before.includes(firstKeptEntryId)) return "the earlier history is not in this session's file";

  sessionManager.branch(parentId);
  const copies = new Map();
  for (const entry of branch.slice(at + 1)) copies.set(entry.id, appendCopy(sessionManager, entry, copies));
  const end = sessionManager.appendCustomEntry("pare", { undone: true });
  // Pi takes up the new branch, on the screen too, only when it goes there itself.
  sessionManager.branch(leaf);
  if ((await ctx.navigateTree(end)).cancelled) {
    pi.appendEntry("pare");
    return "another extension has cancelled the undo";
  }
  return "the history from before the compaction is back, with all work since. It stays until it is full, or you compact";
}

function appendCopy(sessionManager, entry, copies) {
  switch (entry.type) {
    case "message":
      return sessionManager.appendMessage(withoutUsage(entry.message));
    case "custom_message":
      return sessionManager.appendCustomMessageEntry(entry.customType, entry.content, entry.display, entry.details);
    case "custom":
      return entry.customType === "pare" ? undefined : sessionManager.appendCustomEntry(entry.customType, entry.data);
    case "model_change":
      return sessionManager.appendModelChange(entry.provider, entry.modelId);
    case "thinking_level_change":
      return sessionManager.appendThinkingLevelChange(entry.thinkingLevel);
    case "branch_summary":
      return sessionManager.branchWithSummary(sessionManager.getLeafId(), entry.summary, entry.details, entry.fromHook);
    case "context_edit":
      return sessionManager.appendContextEdit(copies.get(entry.targetId) ?? entry.targetId, entry.replacement);
  }
}

/** A copy has cost nothing, and its counts would be those of the compacted context. */
function withoutUsage(message) {
  if (message.role !== "assistant") return message;
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...message, usage: { ...none, totalTokens: 0, cost: { ...none, total: 0 } } };
}
