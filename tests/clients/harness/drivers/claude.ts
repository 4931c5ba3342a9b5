import { basename } from "node:path";
import { writeFile } from "../files.ts";
import type { Driver, Job } from "../types.ts";
import { spawnClient } from "./spawn_client.ts";

const TOOLS = "Bash,Read,Write,Edit,Agent,TodoWrite";

const sessionPath = (home, project, id) => `${home}/.claude/projects/${project.replace(/[^a-z\d]/gi, "-")}/${id}.jsonl`;

function launch({ home, programs, options: { whole, contextWindow } }: Job, url: string) {
  const env = {
    CLAUDE_CONFIG_DIR: `${home}/.claude`,
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ...whole && { DISABLE_AUTO_COMPACT: "1" },
    ...contextWindow && { CLAUDE_CODE_AUTO_COMPACT_WINDOW: String(contextWindow) },
  };
  return { argv: [programs.claude], env };
}

export const claude: Driver = {
  install: (file, home, project) => writeFile(sessionPath(home, project, crypto.randomUUID()), Deno.readFileSync(file)),

  optionsOf(records) {
    const model = records.findLast((record) => /^claude-/.test(record.message?.model))?.message.model;
    // The client no longer starts on Sonnet 4.
    return { model: /sonnet-4-2025/.test(model) ? undefined : model?.replace("[1m]", "") };
  },

  launch,

  async converse(job, url) {
    const { argv, env } = launch(job, url), { model = "claude-opus-4-6" } = job.options;
    const id = job.session ? basename(job.session, ".jsonl") : crypto.randomUUID();
    const notices: string[] = [];
    for (const [n, prompt] of job.prompts.entries()) {
      const open = job.session || n ? "--resume" : "--session-id";
      const args = [open, id, "--allowedTools", TOOLS, "--model", `${model}[1m]`, "-p", prompt];
      // Only this form of the output has what a mod tells the user.
      if (prompt.startsWith("/compact")) args.push("--output-format", "stream-json", "--verbose");
      const { success, stdout, stderr } = await spawnClient(job, [...argv, ...args], env).output();
      const said = new TextDecoder().decode(stderr.length ? stderr : stdout);
      notices.push(...said.match(/(?<="ui_log".*"text":")[^"]*/g) ?? []);
      if (!success && !prompt.includes("with:400")) throw new Error(said.trim().slice(-600));
    }
    return { path: job.session ?? sessionPath(job.home, job.project, id), output: notices.join("\n") };
  },
};
