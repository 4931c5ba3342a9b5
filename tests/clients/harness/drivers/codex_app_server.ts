import { exists, writeFile } from "../files.ts";
import type { Job } from "../types.ts";
import { jsonLines } from "./json_lines.ts";
import { spawnClient } from "./spawn_client.ts";

function config({ project, options }: Job, url: string): string {
  return `model = "${options.model ?? "gpt-5.5"}"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
${options.whole ? "model_context_window = 100000000\nmodel_auto_compact_token_limit = 90000000" : ""}
${options.toml ?? ""}
[analytics]
enabled = false
[features]
plugins = ${options.plugins ?? false}
apps = false
shell_snapshot = false
daemon_updates = false
[skills.bundled]
enabled = false
[projects."${project}"]
trust_level = "trusted"
[model_providers.mock]
name = "${options.remoteCompaction ? "OpenAI" : "Mock"}"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
}

export function launch(job: Job, url: string) {
  const CODEX_HOME = `${job.home}/.codex`, path = `${CODEX_HOME}/config.toml`;
  // Codex adds its plugins, and the hooks that it trusts, to this file.
  const tables = exists(path) ? Deno.readTextFileSync(path).split(/^(?=\[)/m) : [];
  writeFile(path, config(job, url) + tables.filter((table) => /^\[(marketplaces|plugins|hooks)/.test(table)).join(""));
  return { argv: [job.programs.codex], env: { CODEX_HOME, MOCK_KEY: "dummy" } };
}

/** Starts Codex's app server, which is the back end of its terminal UI and its editor extension. */
export async function codexAppServer(job: Job, url: string) {
  const { argv, env } = launch(job, url);
  const io = jsonLines(spawnClient(job, [...argv, "app-server"], env, "piped"));
  async function call(method: string, params: object) {
    const id = crypto.randomUUID();
    await io.send({ id, method, params });
    const { error, result } = await io.next((message) => message.id === id && !message.method);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  await call("initialize", { clientInfo: { name: "tests", version: "1" }, capabilities: { experimentalApi: true } });
  await io.send({ method: "initialized" });
  return { ...io, call };
}
