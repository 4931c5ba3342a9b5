import { blocksOf, hash, isThinking, sign } from "./anthropic_blocks.ts";
import { mediaErrors } from "./media_errors.ts";

/** The fields of the blocks that clients send most, besides `type` and `cache_control`. */
const FIELDS = {
  text: ["text", "citations"],
  thinking: ["thinking", "signature"],
  image: ["source"],
  tool_use: ["id", "name", "input", "caller"],
  tool_result: ["tool_use_id", "content", "is_error"],
};

const OTHER_TYPES = /^(document|redacted_thinking|search_result|tool_reference|\w+_tool_(use|result))$/;

function* signatureErrors(block, before, bindThinking) {
  const got = String(block.signature).split(".");
  if (got.length !== 3) return; // Only a signature minted here can be checked.
  if (got[0] !== hash(block.thinking ?? "")) return yield "invalid signature in thinking block";
  if (!bindThinking) return;
  const want = sign(block.thinking ?? "", before).split(".");
  if (got[1] !== want[1] || (got[2] !== want[2] && want[2] !== hash(""))) {
    yield "thinking block is bound to a different conversation";
  }
}

function* callErrors({ type, id, name }) {
  const form = type === "server_tool_use" ? /^srvtoolu_\w+$/ : /^[\w-]+$/;
  if (!form.test(id)) yield `${type}.id: String should match pattern '${form.source}'`;
  if (!name || name.length > 200) yield `${type}.name: String should have 1 to 200 characters`;
}

function* blockErrors(block, role) {
  for (const field of FIELDS[block.type] ? Object.keys(block) : []) {
    if (!["type", "cache_control", ...FIELDS[block.type]].includes(field)) {
      yield `${field}: Extra inputs are not permitted`;
    }
  }
  if (!FIELDS[block.type] && !OTHER_TYPES.test(block.type)) {
    yield `Input tag '${block.type}' is not one of the expected tags`;
  }
  yield* mediaErrors(block);
  if (/tool_use$/.test(block.type)) yield* callErrors(block);
  if (block.type === "text" && !block.text?.trim()) yield "text blocks must contain non-whitespace text";
  if (block.type === "tool_use" && role !== "assistant") yield "tool_use outside an assistant message";
  if (block.type === "tool_use" && block.input?.constructor !== Object) yield "tool_use.input must be an object";
  if (block.type !== "tool_result") return;
  for (const inner of blocksOf(block)) yield* mediaErrors(inner);
  if (role !== "user") yield "tool_result outside a user message";
  if (block.is_error && !block.content?.length) yield "an is_error tool_result needs content";
  if (blocksOf(block).some((part) => part.type === "text" && !part.text) && Array.isArray(block.content)) {
    yield "text blocks must be non-empty";
  }
}

const wellFormed = (value) =>
  typeof value === "string" ? value.isWellFormed() : Object.values(value ?? {}).every(wellFormed);

function* messageErrors(message, before, after, bindThinking) {
  const { role, content } = message, spoken = (other) => other.role !== "system";
  if (!["user", "assistant", "system"].includes(role)) yield `unexpected role ${role}`;
  const prefill = role === "assistant" && !after.length;
  if (!content?.length && !prefill && !message.output_config) yield "content must be non-empty";
  if (!content?.length) return;
  if (role === "system" && before.findLast(spoken)?.role !== "user") yield "role 'system' must follow a 'user' message";
  if (role === "system" && after.find(spoken)?.role === "user") yield "role 'system' must not precede a 'user' message";
  if (!wellFormed(message)) yield "lone surrogate";
  for (const block of blocksOf(message)) {
    yield* blockErrors(block, role);
    if (block.type === "thinking") yield* signatureErrors(block, before, bindThinking);
  }
}

/** The API joins consecutive messages of one role into a turn. */
function turnsOf(messages) {
  const turns = [];
  messages.forEach((message, at) => {
    if (turns.at(-1)?.role !== message.role) turns.push({ role: message.role, at, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(message));
  });
  return turns;
}

const callIds = (turn) => (turn?.blocks ?? []).filter((b) => b.type === "tool_use").map((b) => b.id);
const resultIds = (turn) => (turn?.blocks ?? []).filter((b) => b.type === "tool_result").map((b) => b.tool_use_id);

function* turnErrors(turn, previous, next, seen) {
  if (!previous && turn.role !== "user") yield 'first message must use the "user" role';
  for (const id of callIds(turn)) {
    if (seen.has(id)) yield `tool_use ids must be unique: ${id}`;
    if (!resultIds(next).includes(id)) yield `tool_use without tool_result: ${id}`;
    seen.add(id);
  }
  const results = resultIds(turn);
  for (const id of results) if (!callIds(previous).includes(id)) yield `tool_result without tool_use: ${id}`;
  if (new Set(results).size < results.length) yield "each tool_use must have a single result";
  if (turn.blocks.slice(0, results.length).some((b) => b.type !== "tool_result")) yield "tool_result must come first";
  if (turn.role === "assistant" && isThinking(turn.blocks.at(-1))) yield "final block cannot be thinking";
}

/** A server tool's call and result are both the assistant's, and calls of the client's tools may come between them. */
function* serverToolErrors(messages) {
  const open = new Set();
  for (const { type, id, tool_use_id } of messages.flatMap(blocksOf)) {
    if (type === "server_tool_use") open.add(id);
    else if (/_tool_result$/.test(type) && !open.delete(tool_use_id)) {
      yield `${type} without server_tool_use: ${tool_use_id}`;
    }
  }
  for (const id of open) yield `server_tool_use without a result: ${id}`;
}

/**
 * Why the Messages API would refuse these messages. With `bindThinking` it also refuses a thinking block once anything
 * before it has changed, as the API does for newer models.
 */
export function anthropicErrors(messages, bindThinking = false): string[] {
  if (!messages?.length) return ["messages: at least one message is required"];
  const turns = turnsOf(messages), seen = new Set();
  const located = (at, errors) => [...errors].map((error) => `messages.${at}: ${error}`);
  return [
    ...JSON.stringify(messages).length > 32 * 2 ** 20 ? ["request too large"] : [],
    ...messages.flatMap(blocksOf).filter(({ type }) => type === "image").length > 600 ? ["too much media"] : [],
    ...serverToolErrors(messages),
    ...messages.flatMap((message, at) =>
      located(at, messageErrors(message, messages.slice(0, at), messages.slice(at + 1), bindThinking))
    ),
    ...turns.flatMap((turn, n) => located(turn.at, turnErrors(turn, turns[n - 1], turns[n + 1], seen))),
  ];
}
