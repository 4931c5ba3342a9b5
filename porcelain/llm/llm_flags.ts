import { parseHost } from "../../plumbing/settings/parse_host.ts";
import { BACKENDS, PROVIDERS } from "../../plumbing/settings/settings.ts";
import { choiceFlag, type Flags, parsedFlag, switchFlag, textFlag } from "../cli/command.ts";

/** The flags of every command that can ask a model. Importing them loads none of the code that does. */
export const llmFlags = {
  llm: switchFlag("Ask the configured model; only masked excerpts of the shortlist are ever sent"),
  llmBackend: choiceFlag(BACKENDS, "Where the model runs (default: ollama)"),
  llmProvider: choiceFlag(PROVIDERS, "The remote backend's API"),
  llmModel: textFlag("NAME", "The model to ask"),
  llmHost: parsedFlag("URL", "The model server's address", parseHost),
};

export type LlmFlags = Partial<Flags<typeof llmFlags>>;
