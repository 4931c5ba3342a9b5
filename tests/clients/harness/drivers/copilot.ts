import { basename, dirname } from "node:path";
import { killIfAlive } from "../../../support/kill_if_alive.ts";
import { writeFile } from "../files.ts";
import { ARCH, type Driver, type Job } from "../types.ts";
import { spawnClient } from "./spawn_client.ts";

const GRACE_MS = 1000;

const sessionPath = (home: string, id: string) => `${home}/.copilot/session-state/${id}/events.jsonl`;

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

/** Once it has compacted, the client often spins for a minute. A signal has it close the session, but for its lock. */
async function untilCompacted(child: Deno.ChildProcess, folder: string): Promise<void> {
  const complaints = child.stderr.text();
  const stop = () => killIfAlive(child, "SIGTERM");
  let said = "", timer;
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    said += text;
    if (said.includes("Compacted conversation history")) timer ??= setTimeout(stop, GRACE_MS);
  }
  clearTimeout(timer);
  await child.status;
  if (timer === undefined) throw new Error((await complaints || said).trim().slice(-600));
  for (const { name } of Deno.readDirSync(folder)) if (name.startsWith("inuse.")) Deno.removeSync(`${folder}/${name}`);
}

export const copilot: Driver = {
  npm: { name: `@github/copilot-linux-${ARCH}`, version: "1.0.102" },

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
      const child = spawnClient(job, [...argv, ...args], env);
      if (prompt === "/compact") {
        await untilCompacted(child, dirname(sessionPath(job.home, id)));
        continue;
      }
      const { success, stdout, stderr } = await child.output();
      const said = new TextDecoder().decode(stderr.length ? stderr : stdout);
      if (!success && !prompt.includes("with:400")) throw new Error(said.trim().slice(-600));
    }
    return { path: job.session ?? sessionPath(job.home, id) };
  },
};
