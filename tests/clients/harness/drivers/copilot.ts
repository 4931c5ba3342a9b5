import { basename, dirname } from "node:path";
import { writeFile } from "../files.ts";
import { installPackage } from "../install_clients.ts";
import type { Driver, Job } from "../types.ts";
import { spawnClient } from "./spawn_client.ts";

const sessionPath = (home: string, id: string) => `${home}/.copilot/session-state/${id}/events.jsonl`;
const installed = () =>
  installPackage(`@github/copilot-linux-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`, "1.0.102");

function launch({ programs, options }: Job, url: string) {
  const { model = "claude-sonnet-4-5", whole, contextWindow = whole ? 100_000_000 : 400_000 } = options;
  const env = {
    // The client unpacks itself here, once.
    XDG_CACHE_HOME: `${programs.cache}/unpacked`,
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: model,
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: String(contextWindow),
  };
  return { argv: [`${programs.own}/copilot`], env };
}

export const copilot: Driver = {
  installed,

  install(file, home, project) {
    const id = crypto.randomUUID(), path = sessionPath(home, id);
    writeFile(`${dirname(path)}/workspace.yaml`, `id: ${id}\ncwd: ${project}\n`);
    return writeFile(path, Deno.readFileSync(file));
  },

  optionsOf: () => ({}),

  launch,

  async converse(job, url) {
    const { argv, env } = launch(job, url), id = job.session ? basename(dirname(job.session)) : crypto.randomUUID();
    for (const [n, prompt] of job.prompts.entries()) {
      const open = job.session || n ? `--resume=${id}` : `--session-id=${id}`;
      const args = [open, "--allow-all", "--model", env.COPILOT_MODEL, "-p", prompt];
      const { success, stdout, stderr } = await spawnClient(job, [...argv, ...args], env).output();
      const said = new TextDecoder().decode(stderr.length ? stderr : stdout);
      if (!success && !prompt.includes("with:400")) throw new Error(said.trim().slice(-600));
    }
    return { path: job.session ?? sessionPath(job.home, id) };
  },
};
