// Runs Claude Code's own compaction. Besides asking for a summary, that runs the user's hooks and restores the plan, the
// running tasks and the skills. So it is run when no model is to be asked too, and the mod then answers its request.

/** In the client's request for a summary. */
const SUMMARY_REQUEST = /Respond with TEXT ONLY/;
/** The instructions by which the mod knows a request that it is to answer. */
const TICKET = /\(pare's compaction [a-z\d]+\)/;
/** The client would try a failing API eleven times in three minutes. */
const MOST_FAILURES = 2;
/** What the client puts before the cause of a failure. */
const CLIENTS_LEAD = /^.*?during compaction: (.*stopped this request: )?/;
const SKILL_OPENING = 200;
const NO_SUMMARY = "No summary was written. pare kept a record of the conversation instead.";
/** In the mod's store: where an organisation guards the client's requests, the mod does not see them. */
const BLIND = "blind";

/** The summaries that are ready, by their tickets. */
const ready = new Map();
/** For each summary that the model is being asked for: whether its request has been seen, and how often it failed. */
const asking = new Set();
/** The conversations whose PreCompact hooks have already run for this compaction. */
const announced = new Set();

/** The openings of the skills that have been loaded since the session was opened. The client restores only those. */
export const loadedSkills = new Set();

/** The client's compaction, with a summary by its model. It rejects within seconds if the API fails. */
export async function withModel($, e, next) {
  const attempt = { isSeen: false, failures: 0 };
  asking.add(attempt);
  try {
    const result = await next(e);
    if (result.usage) await $.store.set(BLIND, !attempt.isSeen);
    return result;
  } catch (error) {
    throw new Error(error.message.replace(CLIENTS_LEAD, "").split(/\. | — /)[0]);
  } finally {
    asking.delete(attempt);
  }
}

/**
 * The client's compaction with this summary or none, at once. Undefined where that cannot be done. `isSecond` says that
 * `withModel` has failed, and so the user's PreCompact hooks have run.
 */
export async function withoutModel($, e, next, { summary = NO_SUMMARY, isSecond }) {
  if (await $.store.get(BLIND)) return undefined;
  const ticket = `(pare's compaction ${Math.random().toString(36).slice(2)})`;
  ready.set(ticket, summary);
  if (isSecond) announced.add(e.agentId);
  try {
    const result = await next({ ...e, instructions: ticket });
    if (result.usage && ready.has(ticket)) await $.store.set(BLIND, true);
    return result;
  } catch {
    return undefined;
  } finally {
    ready.delete(ticket);
    announced.delete(e.agentId);
  }
}

/** Whether a compaction with no model might pass over a PreCompact hook. */
export async function mayPassOverHooks($) {
  const hooks = await $.settings.read({ key: "hooks" });
  return hooks?.PreCompact?.length > 0;
}

export function registerBuiltIn(on) {
  on("classic.PreCompact", (_, e, next) => announced.has(e.agent_id) ? {} : next(e));

  on("skill.prompt", async (_, e, next) => {
    const result = await next(e);
    if (result.text?.trim()) loadedSkills.add(result.text.trim().slice(0, SKILL_OPENING));
    return result;
  });

  on("classic.SessionStart", (_, e, next) => {
    if (e.source !== "compact") loadedSkills.clear();
    return next(e);
  });

  on("http.fetch", { init: { body: SUMMARY_REQUEST } }, (_, e, next) => {
    // Any request may quote these words, but only that for a summary ends in them.
    const question = ready.size || asking.size ? lastUserText(e.init.body) : "";
    const ticket = TICKET.exec(question)?.[0], summary = ready.get(ticket);
    if (ready.delete(ticket)) return { value: answer(e, summary) };
    return SUMMARY_REQUEST.test(question) ? sendBriefly(e, next) : next(e);
  });
}

function lastUserText(body) {
  const { content = "" } = JSON.parse(body).messages?.findLast(({ role }) => role === "user") ?? {};
  return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("\n");
}

/** Sends a request for a summary. A failure that the client would wait out becomes one on which it gives up. */
async function sendBriefly(e, next) {
  const attempts = [...asking];
  for (const attempt of attempts) attempt.isSeen = true;
  let cause, wait = 0;
  try {
    const sent = await next(e), { status, headers } = sent.value ?? {};
    if (!(status === 408 || status === 429 || status >= 500)) return sent;
    cause = `the API answered ${status}`;
    wait = Number(headers["retry-after"]) || 0;
    if (wait <= 1 && attempts.every((attempt) => ++attempt.failures < MOST_FAILURES)) return sent;
  } catch (error) {
    cause = "the API could not be reached";
    if (next.signal.aborted || attempts.every((attempt) => ++attempt.failures < MOST_FAILURES)) throw error;
  }
  return { value: refusal(cause) };
}

function refusal(message) {
  const text = JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } });
  return { status: 400, ok: false, headers: { "content-type": "application/json" }, text };
}

/** The response in which a model would give this summary. */
function answer({ url, init }, summary) {
  // Bedrock's streams are binary, and a mod can answer only with text.
  if (url.includes("invoke-with-response-stream")) return refusal("pare asks no model");
  const text = `<summary>${summary}</summary>`, usage = { input_tokens: 0, output_tokens: 0 };
  const message = { id: "msg_pare", type: "message", role: "assistant", model: JSON.parse(init.body).model, usage };
  const events = [
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
    { type: "message_stop" },
  ];
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, ok: true, headers: { "content-type": "text/event-stream" }, text: stream };
}
