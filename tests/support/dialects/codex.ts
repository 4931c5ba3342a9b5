import { type Dialect, PIXEL, type ResponseSpec, type Setting, type StepSpec, type TurnSpec } from "../story.ts";

const SUMMARY_LEAD = "Another language model started to solve this problem and left this summary.";
const MODEL = "gpt-5.5";
const image = { type: "input_image", image_url: `data:image/png;base64,${PIXEL}` };
const text = (text: string) => ({ type: "input_text", text });

const patchOf = (path: string) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-before\n+after\n*** End Patch\n`;
const commandOf = ({ tool, target }: StepSpec) => tool === "read" ? `cat ${target}` : target;

/** A paginated rollout: items for the model, events that repeat them for the screen, and context records. */
class Rollout {
  readonly records: object[] = [];
  readonly #prompts: ReturnType<Rollout["message"]>[] = [];
  readonly #retained = { user_messages: [] as object[], assistant_messages: [] as object[] };
  #turn = "";
  #order = 0;

  constructor(readonly setting: Setting) {
    const { id, cwd, start } = setting;
    this.add("session_meta", {
      session_id: id,
      id,
      timestamp: new Date(start).toISOString(),
      cwd,
      originator: "codex_cli_rs",
      cli_version: "0.177.4",
      source: "cli",
      model_provider: "openai",
      base_instructions: { text: "You are a coding agent." },
      history_mode: "paginated",
      git: { branch: "main" },
    });
  }

  add(type: string, payload: object) {
    const ordinal = this.records.length, timestamp = new Date(this.setting.start + 10_000 * ordinal).toISOString();
    this.records.push({ timestamp, ordinal, type, payload });
  }

  event(type: string, fields: object) {
    this.add("event_msg", { type, ...fields });
  }

  display(item: object) {
    const times = { started_at_ms: this.setting.start, completed_at_ms: this.setting.start };
    this.event("item_completed", { thread_id: this.setting.id, turn_id: this.#turn, item, ...times });
  }

  item(fields: object) {
    this.add("response_item", { ...fields, internal_chat_message_metadata_passthrough: { turn_id: this.#turn } });
  }

  message(role: string, content: object[], kinds: string[]) {
    const passthrough = { turn_id: this.#turn, content_item_kinds: kinds };
    const id = `msg_${this.records.length}_${kinds[0].replace(/\W/g, "_")}`;
    return { type: "message", id, role, content, internal_chat_message_metadata_passthrough: passthrough };
  }

  instructions() {
    const { cwd } = this.setting;
    return [
      this.message("developer", [text("<permissions instructions>Read only.</permissions instructions>")], [
        "permissions.instructions",
      ]),
      this.message("user", [
        text(`# AGENTS.md instructions for ${cwd}\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>`),
        text(`<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`),
      ], ["agents_md.instructions", "environments.environment_context"]),
    ];
  }

  worldState() {
    this.add("world_state", { full: true, state: { agents_md: { directory: this.setting.cwd, text: "Be brief." } } });
  }

  turnContext() {
    const rules = { approval_policy: "never", sandbox_policy: { type: "read-only" }, summary: "none" };
    this.add("turn_context", { turn_id: this.#turn, cwd: this.setting.cwd, model: MODEL, ...rules });
  }

  count(total_tokens: number) {
    const usage = {
      input_tokens: Math.max(0, total_tokens - 20),
      cached_input_tokens: 0,
      output_tokens: 20,
      reasoning_output_tokens: 0,
      total_tokens,
    };
    const info = { total_token_usage: usage, last_token_usage: usage, model_context_window: 258_400 };
    this.event("token_count", { info, rate_limits: null });
  }

  retain(list: object[], message_id: string, text: string) {
    const order = this.#order++;
    list.push({ revision: `retained_${order}`, order, turn_id: this.#turn, message_id, text, complete: true });
  }

  start() {
    const first = !this.#turn;
    this.#turn = `00000000-0000-7000-8000-${String(this.records.length).padStart(12, "0")}`;
    this.event("task_started", { turn_id: this.#turn, model_context_window: 258_400 });
    if (!first) return;
    for (const message of this.instructions()) this.add("response_item", message);
    this.worldState();
  }

  turn({ prompt, image: attached, responses }: TurnSpec) {
    this.start();
    this.turnContext();
    const pictures = attached ? [text("<image name=[Image #1]>"), image, text("</image>")] : [];
    const content = [...pictures, text(prompt)];
    const message = this.message("user", content, content.map((part) => part === image ? "user.image" : "user.text"));
    this.add("response_item", message);
    this.#prompts.push(message);
    this.retain(this.#retained.user_messages, message.id, prompt);
    const shown = [
      ...attached ? [{ type: "image", image_url: image.image_url }] : [],
      { type: "text", text: prompt, text_elements: [] },
    ];
    this.display({ type: "UserMessage", id: `item_${this.records.length}`, content: shown });
    for (const response of responses) this.respond(response);
    this.event("task_complete", { turn_id: this.#turn, last_agent_message: responses.at(-1)?.text ?? null });
  }

  respond({ thinking, text, steps = [] }: ResponseSpec) {
    const n = this.records.length;
    if (thinking !== undefined) {
      const id = `rs_${n}`, summary = [{ type: "summary_text", text: thinking }];
      this.display({ type: "Reasoning", id, summary_text: [thinking], raw_content: [] });
      this.item({ type: "reasoning", id, summary, encrypted_content: btoa(`sealed:${id}`) });
    }
    // The mock API takes an id that ends in "r" to need the reasoning before it, as the real one is reported to.
    let bound = thinking === undefined ? "" : "r";
    const nextId = (id: string) => ([id, bound] = [id + bound, ""])[0];
    if (text !== undefined) {
      const id = nextId(`msg_${n}`);
      this.display({ type: "AgentMessage", id, content: [{ type: "Text", text }] });
      this.item({ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] });
      this.retain(this.#retained.assistant_messages, id, text);
    }
    steps.forEach((step, at) =>
      this.call(step, nextId(`${step.tool === "edit" ? "ctc" : "fc"}_${n}_${at}`), `call_${n}_${at}`)
    );
    steps.forEach((step, at) => this.answer(step, `call_${n}_${at}`));
    this.count(this.setting.usage);
  }

  call(step: StepSpec, id: string, call_id: string) {
    if (step.tool === "edit") {
      this.item({ type: "custom_tool_call", id, call_id, name: "apply_patch", input: patchOf(step.target) });
    } else {
      const input = JSON.stringify({ cmd: commandOf(step) });
      this.item({ type: "function_call", id, call_id, name: "exec_command", arguments: input });
    }
  }

  answer(step: StepSpec, call_id: string) {
    const code = step.failed ? 1 : 0, edits = step.tool === "edit";
    const common = { id: call_id, status: step.failed ? "failed" : "completed" };
    if (edits) {
      const changes = { [step.target]: { type: "update", unified_diff: "-before\n+after\n", move_path: null } };
      this.display({ type: "FileChange", ...common, changes, stdout: step.result, stderr: "" });
    } else {
      this.display({
        type: "CommandExecution",
        ...common,
        command: ["/bin/bash", "-c", commandOf(step)],
        cwd: "file:///project",
        parsed_cmd: [{ type: "unknown", cmd: commandOf(step) }],
        source: "unified_exec_startup",
        aggregated_output: step.result,
        exit_code: code,
      });
    }
    const said = `${edits ? "Exit code:" : "Process exited with code"} ${code}\nOutput:\n${step.result}`;
    const type = edits ? "custom_tool_call_output" : "function_call_output";
    this.item({ type, call_id, output: step.image ? [text(said), image] : said });
  }

  /** Codex keeps every earlier prompt, and nothing else of a turn. */
  compact(summary: string) {
    this.start();
    const message = `${SUMMARY_LEAD}\n${summary}`;
    const history = [
      ...this.#prompts.slice(0, -1),
      ...this.instructions(),
      ...this.#prompts.slice(-1),
      this.message("user", [text(message)], ["compaction.summary"]),
    ];
    const retained = { verified_answers: [], incomplete: false, ...this.#retained, next_order: this.#order };
    this.add(
      "compacted",
      structuredClone({
        message,
        replacement_history: history,
        replacement_history_metadata: history.map(() => ({ client_authored: false })),
        retained_context: retained,
      }),
    );
    this.worldState();
    this.turnContext();
    this.count(this.setting.usage);
    this.display({ type: "ContextCompaction", id: `item_${this.records.length}` });
    this.event("task_complete", { turn_id: this.#turn, last_agent_message: null });
  }
}

export const codex: Dialect = {
  name: "codex",
  path({ id, start }) {
    const [day, time] = new Date(start).toISOString().slice(0, 19).split("T");
    return `.codex/sessions/${day.replaceAll("-", "/")}/rollout-${day}T${time.replaceAll(":", "-")}-${id}.jsonl`;
  },
  records(story, setting) {
    const rollout = new Rollout(setting);
    for (const entry of story) "summary" in entry ? rollout.compact(entry.summary) : rollout.turn(entry);
    return rollout.records;
  },
};
