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

type Outcome = { latency_ms: number; error: null } | { latency_ms: null; error: string };

async function check(endpoint: Endpoint): Promise<Outcome> {
  const start = performance.now();
  try {
    await askModel(endpoint, readKey(endpoint), PROMPT, "a test question");
    return { latency_ms: Math.round(performance.now() - start), error: null };
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
    return { latency_ms: null, error: error.message };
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
    const settings = await currentSettings();
    const endpoint = await loadEndpoint(flags, settings), { service, url, model } = endpoint;
    const outcome = await check(endpoint);
    const [backend, provider] = service === "ollama" ? [service, null] : ["remote", service];
    if (flags.json) printJson({ ok: outcome.error === null, backend, provider, url, model, ...outcome });
    if (outcome.error !== null) throw new PareError("llm", outcome.error, advice(endpoint));
    if (flags.json) return;
    print(`${green("ok")}  ${plainLine(describeEndpoint(endpoint))} answered in ${grouped(outcome.latency_ms)} ms`);
  },
});
