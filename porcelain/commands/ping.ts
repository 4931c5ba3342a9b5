import { PareError } from "../../plumbing/errors.ts";
import { grouped } from "../../plumbing/model/text.ts";
import { command, jsonFlag } from "../cli/command.ts";
import { currentSettings } from "../cli/current_settings.ts";
import { askModel } from "../llm/ask_model.ts";
import { describeEndpoint, type Endpoint, loadEndpoint, readKey } from "../llm/choose_endpoint.ts";
import { llmFlags } from "../llm/llm_flags.ts";
import { plainLine } from "../output/plain.ts";
import { print, printJson } from "../output/print.ts";
import { green } from "../output/style.ts";

// A real question, because a list of models proves neither that the key may use one nor that it loads in time.
const PROMPT = { system: 'Answer with the JSON object {"ok": true} and nothing else.', user: "ping" };

/** Why no answer comes, if none does. */
async function failureOf(endpoint: Endpoint): Promise<string | null> {
  try {
    await askModel(endpoint, readKey(endpoint), PROMPT, "a test question");
    return null;
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
    return error.message;
  }
}

function advice({ service, model }: Endpoint): string {
  return service === "ollama"
    ? `Check that Ollama is running (\`ollama serve\`) and that \`ollama list\` shows ${model}.`
    : "Check the key, and the llm section of your settings.";
}

export default command({
  args: "",
  description: "Asks the model that --llm uses one fixed question, to check its address, key and name.\n" +
    "Nothing from a session is sent. Exits 1 if no answer comes.",
  examples: ["pare ping", "pare ping --llm-model qwen2.5:7b", "pare ping --llm-provider anthropic --json"],
  flags: { ...llmFlags, llm: { ...llmFlags.llm, brief: "Has no effect: ping always asks the model" }, json: jsonFlag },
  async run(flags): Promise<void> {
    const endpoint = await loadEndpoint(flags, await currentSettings()), { service, url, model } = endpoint;
    const start = performance.now(), error = await failureOf(endpoint), took = Math.round(performance.now() - start);
    const [backend, provider] = service === "ollama" ? [service, null] : ["remote", service];
    if (flags.json) printJson({ ok: !error, backend, provider, url, model, latency_ms: error ? null : took, error });
    if (error) throw new PareError("llm", error, advice(endpoint));
    if (!flags.json) print(`${green("ok")}  ${plainLine(describeEndpoint(endpoint))} answered in ${grouped(took)} ms`);
  },
});
