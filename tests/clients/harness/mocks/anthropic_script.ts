// The newest prompt is the script. Each `do:WORD[=ARG]` in it is one response (see STEPS), played in order, and a
// plain answer follows: "Answer to FIRSTWORD." Modifiers apply to every response of the turn:
//   with:think    start with a signed thinking block     with:redacted  ...a redacted_thinking block
//   with:usage=N  report N input tokens                  with:words=N   pad the final answer
//   with:400      refuse the request                     with:steps=N   N long shell steps, in place of `do:`
import { blocksOf, hash, sign, text } from "./anthropic_blocks.ts";
import { newId } from "./new_id.ts";
import { asOffered } from "./offered_tools.ts";

const call = (name, input) => ({ type: "tool_use", id: newId("toolu"), name, input });
const bash = (command) => call("Bash", { command, description: "Run a command" });

const STEPS = {
  bash: () => [text("Running a command."), bash("echo hello-from-bash")],
  parallel: () => [text("Three at once."), ...["one", "two", "three"].map((w) => bash(`echo out-${w}`))],
  reads: (files, cwd) => files.split(",").map((f) => call("Read", { file_path: `${cwd}/${f}` })),
  fail: () => [bash("ls no-such-file")],
  huge: (n = "40000") => [bash(`seq 1 ${n}`)],
  grep: (word) => [bash(`grep -rn ${word} .`)],
  read: (f = "notes.txt", cwd) => [call("Read", { file_path: `${cwd}/${f}` })],
  write: (f = "new.txt", cwd) => [call("Write", { file_path: `${cwd}/${f}`, content: "alpha\nbeta\n" })],
  edit: (
    f = "notes.txt",
    cwd,
  ) => [call("Edit", { file_path: `${cwd}/${f}`, old_string: "alpha", new_string: "alpha, edited" })],
  todo: () => [call("TodoWrite", { todos: [{ content: "Trim", activeForm: "Trimming", status: "in_progress" }] })],
  agent: () => [call("Agent", {
    description: "Look around",
    subagent_type: "general-purpose",
    run_in_background: false,
    prompt: "Subagent job do:bash",
  })],
  // do:call=BASE64URL of [{name, input}, ...]: any other tool call(s).
  call: (arg) => JSON.parse(Buffer.from(arg, "base64url").toString()).map((c) => call(c.name, c.input)),
};

const INJECTED = /^\s*(<system-reminder>|<pare-note>|\[Image|Tool loaded|The user sent a new message)/;
/** Copilot CLI puts the time before a prompt. After a compaction, OpenCode 2 has the prompt in its checkpoint. */
const AROUND_PROMPT = /^<current_datetime>.*\s*|^<conversation-checkpoint>[^]*\n\[User\]: /;

/** The newest typed prompt, and how many responses have followed it. */
function currentPrompt(messages) {
  let step = 0;
  for (const m of messages.toReversed()) {
    if (m.role === "assistant") step++;
    if (m.role !== "user") continue;
    const typed = blocksOf(m).findLast((b) => b.type === "text" && !INJECTED.test(b.text));
    if (typed) return { prompt: typed.text.replace(AROUND_PROMPT, ""), step };
  }
  return { prompt: "", step };
}

const OPENCODE_ASKS = /^You MUST summarize|^Update the existing checkpoint|<\/conversation>\n[^]*summary/;

export function asksClaudeForSummary(body): boolean {
  const { prompt } = currentPrompt(body.messages);
  if (OPENCODE_ASKS.test(prompt)) return true;
  if (prompt.startsWith("<conversation-checkpoint>")) return false;
  return /<summary>|^Please create a detailed summary/.test(prompt) && /summar(y|ize)/i.test(prompt);
}

/** The content of the next response, and the modifiers of its turn. */
export function anthropicScript(body, cwd, turns, summary = "MOCK SUMMARY of the earlier turns.") {
  const { prompt, step } = currentPrompt(body.messages);
  // OpenCode refuses a summary without its headings.
  if (OPENCODE_ASKS.test(prompt)) return { mods: {}, content: [text("## Objective\n- MOCK SUMMARY of the work.")] };
  if (asksClaudeForSummary(body)) {
    return {
      mods: {},
      content: [text(`<analysis>Notes.</analysis>\n<summary>${summary}</summary>`)],
    };
  }
  if (!body.tools?.length) return { mods: {}, content: [text('{"title":"Mock title"}')] }; // side requests
  const words = (kind) =>
    [...prompt.matchAll(new RegExp(`\\b${kind}:(\\w+)(?:=(\\S+))?`, "g"))].map((m) => [m[1], m[2]]);
  const mods = Object.fromEntries(words("with").map(([k, v]) => [k, v ?? true]));
  const [word, arg] = words("do").filter(([w]) => Object.hasOwn(STEPS, w))[step] ?? [];
  const label = prompt.trim().split(/\s+/)[0].replace(/>.*/, ">").slice(0, 40);
  const padding = " The change looks right and the tests pass now.".repeat((mods.words ?? 0) / 9);
  const command = mods.steps && turns.next(prompt, Number(mods.steps));
  const content = command ? [bash(command)] : word ? STEPS[word](arg, cwd) : [text(`Answer to ${label}.${padding}`)];
  const thinking = `Thinking about ${label}, step ${step}.`;
  if (mods.redacted) content.unshift({ type: "redacted_thinking", data: hash(thinking) });
  if (mods.think) content.unshift({ type: "thinking", thinking, signature: sign(thinking, body.messages) });
  return { mods, content: content.map((block) => asOffered(block, body.tools)) };
}
