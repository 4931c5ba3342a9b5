import { PareError } from "../errors.ts";
import { absolute, dirname } from "../storage/paths.ts";
import { expandHome } from "../storage/user_folders.ts";
import { parseHost } from "./parse_host.ts";
import { parseTokenAmount } from "./parse_token_amount.ts";
import { BACKENDS, COMPACT_WHEN, PROVIDERS } from "./settings.ts";

/** Turns the value written in `file` into the one that pare uses, or throws what was expected. */
type Reader<T = unknown> = (value: unknown, file: string) => T;

export interface Key {
  readonly read: Reader;
  /** Why a project's file, which comes with a cloned repository, may not set it. */
  readonly userOnly?: string;
}

function expected(what: string): never {
  throw new PareError("settings", `expected ${what}`);
}

function wholeNumber(min: number, max = Infinity): Reader {
  const range = max === Infinity ? `, ${min} or more` : ` from ${min} to ${max}`;
  return (value) =>
    typeof value === "number" && Number.isInteger(value) && value >= min && value <= max
      ? value
      : expected(`a whole number${range}`);
}

function oneOf(choices: readonly unknown[]): Reader {
  return (value) => choices.includes(value) ? value : expected(`one of ${choices.map((c) => `"${c}"`).join(", ")}`);
}

function text(what: string, shape = /\S/): (value: unknown) => string {
  return (value) => typeof value === "string" && shape.test(value) ? value : expected(what);
}

function texts(what: string, value: unknown): string[] {
  return Array.isArray(value) ? value.map(text(what)) : expected(what);
}

function folders(value: unknown, file: string): string[] | undefined {
  const found = texts('a list of folders, such as ["~/.claude"]', value)
    .map((folder) => absolute(dirname(file), expandHome(folder)));
  return found.length ? [...new Set(found)] : undefined;
}

function tokens(value: unknown): number {
  return parseTokenAmount(
    text('a number of tokens, such as 50000 or "50k"')(typeof value === "number" ? `${value}` : value),
  );
}

function seconds(value: unknown): number {
  return typeof value === "number" && value > 0 && value <= 3600 ? value : expected("seconds, above 0 and up to 3600");
}

function share(value: unknown): number {
  return typeof value === "number" && value >= 0.05 && value <= 0.6 ? value : expected("a number from 0.05 to 0.6");
}

const SENDS = "choose where text or keys are sent";

/** Every setting, by its dotted name. */
export const KEYS: ReadonlyMap<string, Key> = new Map<string, Key>([
  // `resume` hands the folder to Claude Code, which runs the hooks and obeys the API address that it finds there.
  ["claude.configDirs", { read: folders, userOnly: "choose the folder that Claude Code takes its hooks from" }],
  ["readingWidth", { read: wholeNumber(20) }],
  ["trim.keep", { read: wholeNumber(0) }],
  ["trim.keepTools", { read: (value) => texts('a list of tool names, such as ["Read"]', value) }],
  ["trim.budget", { read: tokens }],
  ["compact.share", { read: share }],
  ["compact.when", { read: oneOf(COMPACT_WHEN) }],
  ["compact.summary", { read: (value) => typeof value === "boolean" ? value : expected("true or false") }],
  ["llm.backend", { read: oneOf(BACKENDS), userOnly: SENDS }],
  ["llm.provider", { read: oneOf(PROVIDERS), userOnly: SENDS }],
  // A name is a route: Ollama forwards its cloud models, and OpenRouter and gateways pick the vendor by it.
  ["llm.model", { read: text("a model's name"), userOnly: SENDS }],
  ["llm.host", { read: (value) => parseHost(text("an address in quotes")(value)), userOnly: SENDS }],
  ["llm.top_n", { read: wholeNumber(1, 50) }],
  ["llm.timeout_sec", { read: seconds }],
  ["llm.api_key_env", {
    read: text("the name of an environment variable, not the key itself", /^[A-Za-z_]\w{0,63}$/),
    userOnly: SENDS,
  }],
]);

/** The names before the dots. */
export const SECTIONS: ReadonlySet<string> = new Set([...KEYS.keys()].flatMap((name) => name.split(".").slice(0, -1)));
