import { basename } from "node:path";
import { exists, writeFile } from "../files.ts";
import type { Driver, Job } from "../types.ts";
import { jsonLines } from "./json_lines.ts";
import { spawnClient } from "./spawn_client.ts";

function launch(job: Job, url: string) {
  const { model = "mock-1", whole, contextWindow = whole ? 100_000_000 : 400_000 } = job.options;
  const folder = `${job.home}/.pi/agent`;
  const models = [{ id: model, reasoning: true, input: ["text", "image"], contextWindow }];
  const mock = { baseUrl: `${url}/v1`, api: "openai-responses", apiKey: "dummy", models };
  writeFile(`${folder}/models.json`, JSON.stringify({ providers: { mock } }));
  const settings = { retry: { enabled: false }, compaction: { keepRecentTokens: 30 } };
  // Pi lists its packages in this file too.
  if (!exists(`${folder}/settings.json`)) writeFile(`${folder}/settings.json`, JSON.stringify(settings, null, 2));
  const env = { PI_CODING_AGENT_DIR: folder, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" };
  return { argv: [job.programs.node, ...job.programs.nodeFlags, job.programs.pi], env };
}

function start(job: Job, url: string) {
  const { argv, env } = launch(job, url), session = job.session ? ["--session", job.session] : [];
  const args = ["--mode", "rpc", "--provider", "mock", "--model", job.options.model ?? "mock-1", ...session];
  return jsonLines(spawnClient(job, [...argv, ...args], env, "piped"));
}

export const pi: Driver = {
  install(file, home, project) {
    // Pi refuses a session whose folder is gone.
    const moved = Deno.readTextFileSync(file).replace(/^(.*?"cwd":\s*)"(?:[^"\\]|\\.)*"/, `$1"${project}"`);
    return writeFile(`${home}/.pi/agent/sessions/-${project.replaceAll("/", "-")}--/${basename(file)}`, moved);
  },

  optionsOf: () => ({}),

  launch,

  async converse(job, url) {
    const io = start(job, url);
    async function call(type: string, params = {}) {
      const id = crypto.randomUUID();
      await io.send({ id, type, ...params });
      const { success, error, data } = await io.next((message) => message.type === "response" && message.id === id);
      if (!success) throw new Error(`${type}: ${error}`);
      return data;
    }
    for (const message of job.prompts) {
      const [command, instructions] = message.split(/ (.+)/);
      if (command === "/compact") await call("compact", { customInstructions: instructions });
      else await call("prompt", { message }).then(() => io.next(({ type }) => type === "agent_settled"));
    }
    const { sessionFile } = await call("get_state");
    await io.close();
    const notices = io.unclaimed.filter(({ method }) => method === "notify").map(({ message }) => message);
    return { path: sessionFile, output: notices.join("\n") };
  },
};
