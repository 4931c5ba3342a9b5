// Upper-case words in the newest prompt choose the reply. Tool words run in order, one to a request, and a plain
// answer follows: "Answer to: " and the prompt's last line in lower case.
//   TOOL      one shell call                PARALLEL  two shell calls in one reply
//   FAIL      a shell call that exits 3     HUGE      a shell call that prints about 330 kB
//   PATCH     apply_patch (Pi: write)       VIEW      look at pixel.png
//   SPAWN     start a subagent (Codex)      REASON    put an encrypted reasoning item before every reply
//   USAGE=N   report N input tokens         STEPS=N   N long shell steps first
//   WORDS=N   pad the final answer
//   CALL=BASE64URL of {name, input}: any other tool
import { newId } from "./new_id.ts";
import { OUTPUT_OF, seal, textOf } from "./openai_items.ts";

/** Every tool on offer by name, whether declared in `tools` or in the input. */
function toolsOf(body) {
  const declared = [body, ...body.input].flatMap((holder) => holder.tools ?? []);
  const flat = declared.flatMap((t) => t.tools?.map((inner) => ({ ...inner, namespace: t.name })) ?? t);
  return Object.fromEntries(flat.map((t) => [t.name, t]));
}

function callsFor(word, tools) {
  const base = (name) => ({ call_id: newId("call"), name, namespace: tools[name]?.namespace, status: "completed" });
  const fn = (name, args) => ({
    type: "function_call",
    id: newId("fc"),
    ...base(name),
    arguments: JSON.stringify(args),
  });
  const custom = (name, input) => ({ type: "custom_tool_call", id: newId("ctc"), ...base(name), input });
  const sh = (cmd) => {
    if (tools.bash) return fn("bash", { command: cmd });
    if (tools.exec_command) return fn("exec_command", { cmd, login: false });
    if (tools.exec) {
      return custom("exec", `text((await tools.exec_command(${JSON.stringify({ cmd, login: false })})).output)`);
    }
    return fn("shell", { command: ["sh", "-c", cmd] });
  };
  const patch = "*** Begin Patch\n*** Add File: hello.txt\n+hello\n*** End Patch\n";
  const task = "child task TOOL";
  const [kind, argument] = word.split(/=(.*)/s);
  switch (kind) {
    case "RUN":
      return [sh(argument)];
    case "CALL": {
      const { name, input } = JSON.parse(Buffer.from(argument, "base64url").toString());
      return [fn(name, input)];
    }
    case "TOOL":
      return [sh("echo tool-output")];
    case "PARALLEL":
      return [sh("echo first"), sh("echo second")];
    case "FAIL":
      return [sh("echo broken >&2; exit 3")];
    case "HUGE":
      return [sh("seq -f 'line %g of a very long log' 12000")];
    case "VIEW":
      return [tools.read ? fn("read", { path: "pixel.png" }) : fn("view_image", { path: "pixel.png" })];
    case "PATCH":
      if (tools.write) return [fn("write", { path: "hello.txt", content: "hello\n" })];
      return [
        tools.apply_patch
          ? custom("apply_patch", patch)
          : custom("exec", `text(await tools.apply_patch(${JSON.stringify(patch)}))`),
      ];
    case "SPAWN": {
      const named = tools.spawn_agent?.parameters?.properties?.task_name;
      return [fn("spawn_agent", named ? { message: task, task_name: "child" } : { message: task, fork_context: true })];
    }
  }
}

const isTyped = (item) => item.role === "user" && !/^<(?!image|conversation|file)/.test(textOf(item.content));

export function asksOpenaiForSummary({ input }): boolean {
  return input.at(-1).type === "compaction_trigger" ||
    /CONTEXT CHECKPOINT|<conversation>|^# Conversation|^Respond with TEXT ONLY/.test(
      textOf(input.findLast(isTyped)?.content),
    );
}

/** The items of the next response, and the usage that the prompt asks for. */
export function openaiScript(body, turns, summary = "Summary of the earlier work.") {
  const { input } = body;
  const sealed = (type, prefix, rest) => {
    const id = newId(prefix);
    return { type, id, ...rest, encrypted_content: seal(id) };
  };
  const say = (text) => ({
    type: "message",
    id: newId("msg"),
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text, annotations: [] }],
  });
  if (input.at(-1).type === "compaction_trigger") return { output: [sealed("compaction", "cmp")] };

  const at = input.findLastIndex(isTyped);
  const delegated = input.findLastIndex((i) => i.type === "agent_message" && i.recipient !== "/root");
  const start = Math.max(at, delegated);
  const prompt = textOf(input[start]?.content);
  if (asksOpenaiForSummary(body)) return { output: [say(summary)] };

  const tools = toolsOf(body);
  const steps = (prompt.match(/\b(TOOL|PARALLEL|FAIL|HUGE|PATCH|VIEW|SPAWN)\b|\bCALL=\S+/g) ?? []).map((w) =>
    callsFor(w, tools)
  );
  let made = input.slice(start).filter((i) => i.type in OUTPUT_OF).length;
  const command = turns.next(prompt, Number(/\bSTEPS=(\d+)/.exec(prompt)?.[1] ?? 0));
  const padding = " The change looks right and the tests pass now.".repeat(
    (/\bWORDS=(\d+)/.exec(prompt)?.[1] ?? 0) / 9,
  );
  let output = (command ? callsFor(`RUN=${command}`, tools) : steps.find((calls) => (made -= calls.length) < 0)) ??
    [say(`Answer to: ${prompt.trim().split("\n").at(-1).slice(0, 60).toLowerCase()}${padding}`)];
  if (/\bREASON\b/.test(prompt)) {
    output[0].id += "r";
    const reasoning = sealed("reasoning", "rs", { summary: [{ type: "summary_text", text: "Thinking it over." }] });
    output = [reasoning, ...output];
  }
  return { output, usage: Number(/\bUSAGE=(\d+)/.exec(prompt)?.[1]) };
}
