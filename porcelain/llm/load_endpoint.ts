import { PareError } from "../../plumbing/errors.ts";
import { loadLlmSettings } from "../../plumbing/settings/load_llm_settings.ts";
import { isLoopback } from "../../plumbing/settings/parse_host.ts";
import type { Settings } from "../../plumbing/settings/settings.ts";
import { env } from "../../plumbing/storage/user_folders.ts";
import { warn } from "../output/notify.ts";
import { chooseEndpoint, type Endpoint } from "./choose_endpoint.ts";
import type { LlmFlags } from "./llm_flags.ts";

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
