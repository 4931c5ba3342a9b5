import { PareError } from "../../plumbing/errors.ts";
import { loadLlmSettings } from "../../plumbing/settings/load_settings.ts";
import { isLoopback, isOllamaPort } from "../../plumbing/settings/parse_host.ts";
import { type LlmSettings, PROVIDERS, type Settings } from "../../plumbing/settings/settings.ts";
import { env } from "../../plumbing/storage/user_folders.ts";
import { usageError } from "../cli/command.ts";
import { warn } from "../output/notify.ts";
import type { LlmFlags } from "./llm_flags.ts";
import { type ServiceName, SERVICES } from "./services.ts";

/** Where a request goes. It names the key's variable and never holds the key, so it is safe to print. */
export interface Endpoint {
  readonly service: ServiceName;
  readonly url: string;
  readonly model: string;
  readonly keyVariable?: string;
  readonly timeoutSeconds: number;
  /** How many candidates it is shown. */
  readonly shortlist: number;
}

const TIMEOUT_SECONDS = 20;
const SHORTLIST = 5;

/**
 * The endpoint that the flags, then the settings, then the defaults give. When a flag picks another service than the
 * settings describe, their host, model and key stay behind, so that one provider's key never reaches another.
 */
export function chooseEndpoint(flags: LlmFlags, llm: LlmSettings): Endpoint {
  const service = chooseService(flags, llm), defaults = SERVICES[service];
  const own = (describedService(llm) ?? service) === service ? llm : {};
  const ownKey = (llm.provider ?? service) === service ? llm.api_key_env : undefined;
  return {
    service,
    url: joinUrl(flags.llmHost ?? own.host ?? defaults.host, defaults.path),
    model: flags.llmModel ?? own.model ?? defaults.model,
    keyVariable: defaults.keyVariable && (ownKey ?? defaults.keyVariable),
    timeoutSeconds: llm.timeout_sec ?? TIMEOUT_SECONDS,
    shortlist: llm.top_n ?? SHORTLIST,
  };
}

function chooseService(flags: LlmFlags, llm: LlmSettings): ServiceName {
  const provider = flags.llmProvider ?? llm.provider;
  const backend = flags.llmBackend ?? (flags.llmProvider ? "remote" : llm.backend) ?? (provider ? "remote" : "ollama");
  if (backend === "ollama") return "ollama";
  if (provider) return provider;
  throw usageError(`the remote backend needs llm.provider or --llm-provider: ${PROVIDERS.join(", ")}`);
}

function describedService({ backend, provider, host }: LlmSettings): ServiceName | undefined {
  if (backend === "ollama") return "ollama";
  return provider ?? (!backend && host && isOllamaPort(host) ? "ollama" : undefined);
}

/** Providers document their base URL with or without `/v1`, so whatever the host already has is not repeated. */
function joinUrl(host: string, path: string): string {
  const { pathname } = new URL(host), parts = path.split("/").slice(1);
  const last = parts.findLastIndex((part) => pathname.endsWith(`/${part}`));
  return [host, ...parts.slice(last + 1)].join("/");
}

/** `Ollama at http://localhost:11434/api/chat (llama3.2)`. */
export function describeEndpoint({ service, url, model }: Endpoint): string {
  const forwarded = service === "ollama" && /[:-]cloud$/i.test(model) ? ", which Ollama runs in its cloud" : "";
  return `${SERVICES[service].label} at ${url} (${model}${forwarded})`;
}

/** The endpoint in force, after saying on stderr what `excise.toml` held that was ignored. */
export async function loadEndpoint(flags: LlmFlags, settings: Settings): Promise<Endpoint> {
  const { llm, warnings } = await loadLlmSettings(settings);
  warnings.forEach(warn);
  return chooseEndpoint(flags, llm);
}

/** The endpoint's key from the environment, if it takes one. Throws when it is missing or cannot be sent safely. */
export function readKey({ keyVariable, url }: Endpoint): string | undefined {
  if (!keyVariable) return undefined;
  const key = env(keyVariable)?.trim(), { protocol, hostname } = new URL(url);
  // Something that does not look like a variable may be the key, pasted into the setting.
  const name = /^[A-Z_][A-Z\d_]*$/.test(keyVariable) ? keyVariable : "the variable that llm.api_key_env names";
  if (!key) throw new PareError("llm", `${name} is not set`);
  // `fetch` would quote a malformed header in its error.
  if (/[^!-~]/.test(key)) throw new PareError("llm", `${name} holds characters that no key has`);
  if (protocol === "http:" && !isLoopback(hostname)) {
    throw new PareError("llm", `a key goes to another machine only over https, and ${url} is not`);
  }
  return key;
}
