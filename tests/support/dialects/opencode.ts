import { type Dialect, PIXEL, type ResponseSpec, type Setting, type StepSpec, type Story } from "../story.ts";

export const MODEL = "claude-sonnet-4-5";
const PIXEL_URL = `data:image/png;base64,${PIXEL}`;

const tokensOf = (usage: number) => ({ input: 3, output: 20, reasoning: 0, cache: { read: usage - 3, write: 0 } });
const signatureOf = (id: string) => btoa(`signature of the thinking in ${id}`);

function inputOf({ tool, target }: StepSpec, pathField: string) {
  if (tool === "bash") return { command: target };
  return { [pathField]: target, ...tool === "edit" && { oldString: "before", newString: "after" } };
}

/** A list of records, with the id and the time of the next. Ids differ between sessions, as a database needs. */
function recordsAfter(header: object, { id, start }: Setting) {
  const records: object[] = [header];
  const next = () => ({
    id: `msg_${String(records.length).padStart(12, "0")}${id.slice(-14)}`,
    created: start + 10_000 * records.length,
  });
  return { records, next };
}

function headerOf({ id, start, usage }: Setting) {
  const title = `New session - ${new Date(start).toISOString()}`;
  return { id, projectID: "global", title, cost: 0, tokens: tokensOf(usage), time: { created: start, updated: start } };
}

function version2(story: Story, setting: Setting): object[] {
  const { records, next } = recordsAfter({ ...headerOf(setting), location: { directory: setting.cwd } }, setting);
  const model = { id: MODEL, providerID: "mock" };
  const add = (type: string, fields: object) => {
    const { id, created } = next();
    records.push({ id, type, time: { created, ...type === "assistant" && { completed: created } }, ...fields });
    return id;
  };
  const toolOf = (step: StepSpec, n: number) => {
    const { id, created } = next(),
      input = inputOf(step, "path"),
      metadata = { preview: step.result, exit: step.tool === "bash" && !step.failed ? 0 : undefined };
    const files = step.image ? [{ type: "file", uri: PIXEL_URL, mime: "image/png" }] : [];
    const state = step.failed
      ? { status: "error", error: { type: "tool.failed", message: step.result }, ...step.image && { content: files } }
      : { status: "completed", content: [{ type: "text", text: step.result }, ...files] };
    const name = step.tool === "bash" ? "shell" : step.tool;
    return { type: "tool", id: `toolu_${id}_${n}`, name, state: { ...state, input, metadata }, time: { created } };
  };
  let lastPrompt: string | undefined;
  for (const entry of story) {
    if ("summary" in entry) {
      const metadata = { keepID: entry.keepsLastTurn ? lastPrompt : undefined };
      add("compaction", { status: "completed", reason: "manual", summary: entry.summary, metadata });
      lastPrompt = undefined;
      continue;
    }
    const files = entry.image ? [{ data: PIXEL, mime: "image/png", source: { type: "inline" } }] : [];
    lastPrompt = add("user", { text: entry.prompt, files });
    for (const { thinking, text, steps = [] } of entry.responses) {
      const native = { signature: signatureOf(next().id) };
      const content = [
        ...thinking === undefined ? [] : [{ type: "reasoning", text: thinking, native }],
        ...text === undefined ? [] : [{ type: "text", text }],
        ...steps.map(toolOf),
      ];
      const finish = steps.length ? "tool-calls" : "stop";
      add("assistant", { agent: "build", model, content, finish, cost: 0, tokens: tokensOf(setting.usage) });
    }
    add("idle", { outcome: "succeeded" });
  }
  return records;
}

function version1(story: Story, setting: Setting): object[] {
  const { id: sessionID, cwd, usage } = setting, model = { providerID: "mock", modelID: MODEL };
  const header = { ...headerOf(setting), slug: "calm-river", directory: cwd, version: "1.19.5" };
  const { records, next } = recordsAfter(header, setting);
  const partOf = (part: object, n: number | string) => {
    const messageID = next().id;
    return { id: `prt${messageID.slice(3)}${String(n).padStart(4, "0")}`, sessionID, messageID, ...part };
  };
  const add = (info: object, parts: object[]) => {
    const { id, created } = next(), time = { created, ..."parentID" in info && { completed: created } };
    records.push({ info: { id, sessionID, time, agent: "build", ...info }, parts: parts.map(partOf) });
    return id;
  };
  const image = { type: "file", mime: "image/png", url: PIXEL_URL };
  const toolOf = (step: StepSpec, n: number) => {
    const { id, created } = next(), time = { start: created, end: created };
    const attachments = step.image ? [partOf(image, `a${n}`)] : undefined;
    // Only a call that completed has attachments.
    const state = step.failed && !step.image
      ? { status: "error", error: step.result }
      : { status: "completed", output: step.result, title: step.target, attachments };
    const metadata = { output: step.result, exit: Number(step.failed ?? false) }, input = inputOf(step, "filePath");
    return { type: "tool", callID: `toolu_${id}_${n}`, tool: step.tool, state: { ...state, input, metadata, time } };
  };
  const respond = (parentID: string, { thinking, text, steps = [] }: ResponseSpec, more?: object) => {
    const { id, created } = next(), finish = steps.length ? "tool-calls" : "stop";
    const metadata = { anthropic: { signature: signatureOf(id) } }, spent = { cost: 0, tokens: tokensOf(usage) };
    add({ role: "assistant", parentID, ...model, mode: "build", path: { cwd, root: cwd }, ...spent, finish, ...more }, [
      { type: "step-start" },
      ...thinking === undefined ? [] : [{ type: "reasoning", text: thinking, metadata, time: { start: created } }],
      ...text === undefined ? [] : [{ type: "text", text }],
      ...steps.map(toolOf),
      { type: "step-finish", reason: finish, ...spent },
    ]);
  };
  let lastPrompt: string | undefined;
  for (const entry of story) {
    if ("summary" in entry) {
      const part = { type: "compaction", auto: false, tail_start_id: entry.keepsLastTurn ? lastPrompt : undefined };
      respond(add({ role: "user", model }, [part]), { text: entry.summary }, { summary: true });
      lastPrompt = undefined;
      continue;
    }
    lastPrompt = add({ role: "user", model }, [{ type: "text", text: entry.prompt }, ...entry.image ? [image] : []]);
    for (const response of entry.responses) respond(lastPrompt, response);
  }
  return records;
}

const exported = {
  name: "opencode",
  id: (uuid: string) => `ses_${uuid.replaceAll("-", "").slice(-26)}`,
  path: ({ id }: Setting) => `exports/${id}.json`,
  file: ([info, ...messages]: readonly unknown[]) => JSON.stringify({ info, messages }, null, 2),
};

/** An export of 2.x. `installRows` in opencode_database.ts puts the same records in a database. */
export const opencode: Dialect = { ...exported, records: version2 };

/** An export of 1.x. */
export const opencode1: Dialect = { ...exported, label: "opencode 1.x", records: version1 };
