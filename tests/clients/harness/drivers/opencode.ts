import { basename } from "node:path";
import { writeFile } from "../files.ts";
import { ARCH, type Driver, type Job } from "../types.ts";
import { spawnClient } from "./spawn_client.ts";

const MODEL = "claude-sonnet-4-5";

/** 1.x has npm install a package of its own, and with any plugin there waits for that: up to a minute, with no network. */
function skipNpm(folder: string): void {
  const dependencies = { "@opencode-ai/plugin": "1.19.5" };
  writeFile(`${folder}/node_modules/.keep`, "");
  writeFile(`${folder}/package.json`, JSON.stringify({ dependencies }));
  writeFile(`${folder}/package-lock.json`, JSON.stringify({ packages: { "": { dependencies } } }));
}

function launch({ home, programs, options }: Job, url: string) {
  const { model = MODEL, whole, contextWindow = whole ? 100_000_000 : 400_000 } = options;
  const modalities = { input: ["text", "image"], output: ["text"] }, limit = { context: contextWindow, output: 8000 };
  const models = { [model]: { reasoning: true, attachment: true, tool_call: true, modalities, limit } };
  const npm = model.startsWith("gpt") ? "@ai-sdk/openai" : "@ai-sdk/anthropic";
  const mock = { npm, options: { baseURL: `${url}/v1`, apiKey: "dummy" }, models };
  // 2.x reads the settings of 1.x too.
  const settings = { model: `mock/${model}`, small_model: `mock/${model}`, permission: "allow", provider: { mock } };
  writeFile(`${home}/.config/opencode/opencode.json`, JSON.stringify(settings));
  skipNpm(`${home}/.config/opencode`);
  const env = {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    // Half of a start would go to the built-in list of every provider's models.
    OPENCODE_MODELS_PATH: writeFile(`${home}/.config/no-models.json`, "{}"),
    npm_config_offline: "true",
  };
  return { argv: [`${programs.own}/bin/opencode`], env };
}

/** An export as if the mock had answered. 1.x would refuse another provider, and send its reasoning as an answer. */
function withMockModel(file: string): string {
  const session = JSON.parse(Deno.readTextFileSync(file));
  for (const { info } of session.messages) {
    for (const choice of [info, info?.model]) {
      if (choice?.modelID) Object.assign(choice, { providerID: "mock", modelID: MODEL });
    }
  }
  return JSON.stringify(session);
}

/** A session is `DATABASE#ID`, or an export, which is imported first. `last` ends every command. */
function driver(name: string, version: string, importing: string[], last: string[]): Driver {
  return {
    npm: { name, version },

    install: (file, home) => writeFile(`${home}/imports/${basename(file)}`, withMockModel(file)),

    optionsOf: () => ({}),

    launch,

    async converse(job, url) {
      const { argv, env } = launch(job, url);
      async function run(...args: string[]): Promise<string> {
        const child = spawnClient(job, [...argv, ...args, ...last], { ...env, PWD: job.project });
        const { success, stdout, stderr } = await child.output();
        const [out, said] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
        if (!success) throw new Error((said || out).trim().slice(-600));
        return out;
      }
      let id = job.session?.split("#")[1];
      if (job.session && !id) {
        await run(...importing, job.session);
        id = JSON.parse(Deno.readTextFileSync(job.session)).info.id;
      }
      for (const prompt of job.prompts) {
        // The client puts quotes around an argument that has a space.
        const events = await run("run", "--format", "json", ...id ? ["--session", id] : [], ...prompt.split(" "));
        id ??= /ses_\w+/.exec(events)![0];
      }
      return { path: `${job.home}/.local/share/opencode/opencode.db#${id}` };
    },
  };
}

// Without --standalone, 2.x starts a service that outlives the command.
export const opencode = driver(`@opencode/cli-linux-${ARCH}`, "2.2.5", ["session", "import"], ["--standalone"]);
export const opencode1 = driver(`opencode-linux-${ARCH}`, "1.19.5", ["import"], []);
