export const BACKENDS = ["ollama", "remote"] as const;
export const PROVIDERS = ["openai", "anthropic", "openrouter"] as const;
export const COMPACT_WHEN = ["pays", "full"] as const;

/** The `llm` section. Its keys are spelled as in `excise.toml`. */
export interface LlmSettings {
  readonly backend?: typeof BACKENDS[number];
  readonly provider?: typeof PROVIDERS[number];
  readonly model?: string;
  readonly host?: string;
  readonly top_n?: number;
  readonly timeout_sec?: number;
  readonly api_key_env?: string;
}

export interface TrimSettings {
  readonly keep?: number;
  readonly keepTools?: string[];
  /** In tokens. */
  readonly budget?: number;
}

export interface CompactSettings {
  /** The share of the model's window that the history may fill after a compaction. */
  readonly share: number;
  /** With `full`, pare starts no compaction: only the user and the agent do. */
  readonly when: typeof COMPACT_WHEN[number];
  /** Whether the agent's model is asked for a summary, to stand beside the record. */
  readonly summary: boolean;
}

/** What one file says. A section is present only if the file has it. */
export interface FileSettings {
  readonly claude?: { readonly configDirs?: string[] };
  readonly readingWidth?: number;
  readonly trim?: TrimSettings;
  readonly compact?: Partial<CompactSettings>;
  readonly llm?: LlmSettings;
}

/** The user's settings with the project's laid over them. */
export interface Settings {
  /** The folders are absolute. */
  readonly claude: { readonly configDirs?: string[] };
  readonly readingWidth: number;
  readonly trim: TrimSettings;
  readonly compact: CompactSettings;
  /** The `llm` sections as found, and where `excise.toml` may be. `loadLlmSettings` makes one answer of them. */
  readonly llm: { readonly user?: LlmSettings; readonly project?: LlmSettings; readonly cwd: string };
  /** What was ignored, for the command to print on stderr. */
  readonly warnings: string[];
}
