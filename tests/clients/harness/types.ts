/** This processor, as the names of the clients' packages have it. */
export const ARCH = Deno.build.arch === "aarch64" ? "arm64" : "x64";

export const CLIENTS = ["claude", "codex", "pi", "copilot"] as const;
/** OpenCode, of 2.x and 1.x, is not among those because its sessions are no files. */
export type ClientName = typeof CLIENTS[number] | "opencode" | "opencode1";

export interface ClientOptions {
  /** By default claude-opus-4-6, gpt-5.5 or mock-1. For Codex it decides which tools are offered. */
  model?: string;
  /** Switches automatic compaction off, to see an oversized session as it is. */
  whole?: boolean;
  /** Claude Code: the mock refuses a thinking block once anything before it has changed. */
  bindThinking?: boolean;
  /** Codex: compacts on the server, into an encrypted item, as it does with OpenAI. */
  remoteCompaction?: boolean;
  /** Codex: more top-level lines for config.toml. */
  toml?: string;
  /** Codex: plugins are on. */
  plugins?: boolean;
  /** The model's window in tokens, at least 100,000 for Claude Code. By default it is 400,000 or more. */
  contextWindow?: number;
  /** The mock refuses a request of more tokens than this as too long. */
  longestRequest?: number;
  /** Claude Code: of each request, only its size and the opening of each item are reported, as a long run needs. */
  brief?: boolean;
  /** Claude Code, Codex and Pi: what the mock writes when it is asked for a summary. */
  summary?: string;
}

/** One part of a request, in the same shape for every API. A call's text is its tool and its input. */
export interface Item {
  kind: "prompt" | "injected" | "answer" | "thinking" | "call" | "result" | "image";
  text: string;
  /** Shared by a call and its result. */
  id?: string;
}

export interface ModelRequest {
  /** Why the real API would refuse it. */
  errors: string[];
  /** It asks for a summary of the conversation. */
  summarises?: boolean;
  /** Claude Code: a quarter of its characters, which the mock reports as its tokens. */
  tokens?: number;
  items: Item[];
  body: Record<string, unknown>;
}

/** One run of a client: it opens `session`, or starts one, and is sent each prompt in turn. */
export interface Job {
  client: ClientName;
  programs: Programs;
  home: string;
  project: string;
  session?: string;
  prompts: string[];
  /** Runs in bash in place of the prompts, with the client on the PATH under its usual name. */
  script?: string;
  options: ClientOptions;
}

export interface Programs {
  claude: string;
  codex: string;
  pi: string;
  node: string;
  /** What makes that Node start sooner. */
  nodeFlags: string[];
  /** The package of the job's own client, if its driver names one. */
  own?: string;
  /** The folder that holds them all. */
  cache: string;
}

export interface DisplayedItem {
  /** Such as `userMessage`, `agentMessage` or `commandExecution`. */
  type: string;
  text: string;
  [field: string]: unknown;
}

export interface Conversation {
  /** The session's file. */
  path?: string;
  requests: ModelRequest[];
  /** Why the client gave up, if it did. */
  failure?: string;
  /** What a script printed, or what the client told its user apart from the model's words. */
  output?: string;
  /** Codex: the items of each turn that it showed on opening the session. */
  displayed?: DisplayedItem[][];
}

/** What the harness knows about one client. */
export interface Driver {
  /** The package of a client that is not among the `Programs`. */
  npm?: { name: string; version: string };
  /** Copies a session file to where the client would keep it, and returns the copy's path. */
  install(file: string, home: string, project: string): string;
  /** The options under which a session with these records was written. */
  optionsOf(records): ClientOptions;
  /** Points the client at the mock, and says how to start it. */
  launch?(job: Job, url: string): { argv: string[]; env: Record<string, string> };
  converse(job: Job, url: string): Promise<Pick<Conversation, "path" | "displayed" | "output">>;
}
