import { parse, TomlError } from "smol-toml";
import { isObject, type Json } from "../jsonl/json.ts";
import { type Checked, checkEntries, type KeyEntry, mistake } from "./check_entries.ts";
import type { SettingsFile } from "./find_file.ts";
import { KEYS } from "./keys.ts";
import { isOllamaPort } from "./parse_host.ts";
import type { LlmSettings } from "./settings.ts";

/** The `[llm]` table of excise's settings file. The file is another program's, so an unknown key is only a warning. */
export function readExciseToml(file: SettingsFile): Checked {
  const { llm = {} } = parseToml(file), lines = file.text.split("\n");
  const lineOf = (key: string): number => lines.findIndex((line) => namesKey(line, key)) + 1 || 1;
  if (!isObject(llm)) throw mistake(file, lineOf("llm"), "llm: expected a table");
  // excise has a key of its own for a remote backend's address.
  const { base_url, ...table } = llm, remoteHost = llm.backend === "remote" && base_url;
  const entries: KeyEntry[] = Object.entries(table)
    .filter(([, value]) => value !== "" && value !== 0) // excise reads these as unset
    .map(([key, value]) => ({ name: `llm.${key}`, value, line: () => lineOf(key) }));
  if (remoteHost) entries.push({ name: "llm.host", value: remoteHost, line: () => lineOf("base_url") });
  const { settings, warnings } = checkEntries(file, entries.filter(({ name }) => KEYS.has(name)));
  const unknown = entries.filter(({ name }) => !KEYS.has(name));
  if (unknown.length) {
    const [{ name, line }] = unknown, more = unknown.length > 1 ? ` and ${unknown.length - 1} more` : "";
    warnings.push(`${file.path}:${line()}: ignored ${name}${more}: pare has no such setting`);
  }
  return { settings: { llm: settings.llm && asExciseMeantIt(settings.llm) }, warnings };
}

/** The parser keeps no positions, so a key's line is found by its spelling. */
function namesKey(line: string, key: string): boolean {
  return new RegExp(`^[^#]*(?<![\\w-])${RegExp.escape(key)}["']?\\s*=`).test(line);
}

function parseToml(file: SettingsFile): Json {
  try {
    return parse(file.text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold a key.
    throw mistake(file, error.line, error.message.split("\n")[0].replace("Invalid TOML document", "not valid TOML"));
  }
}

/** In excise a provider alone does not leave Ollama, and Ollama's address stays in the file beside a remote backend. */
function asExciseMeantIt(llm: LlmSettings): LlmSettings {
  if (llm.backend === "remote") return llm.host && isOllamaPort(llm.host) ? { ...llm, host: undefined } : llm;
  return llm.provider ? { ...llm, backend: "ollama" } : llm;
}
