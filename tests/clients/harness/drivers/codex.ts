import { basename, dirname, join } from "node:path";
import { readRecords, writeFile } from "../files.ts";
import type { DisplayedItem, Driver } from "../types.ts";
import { codexAppServer, launch } from "./codex_app_server.ts";

const ROLLOUT = /^rollout-(\d{4})-(\d\d)-(\d\d)T.{8}-(.{36})/;

function place(name: string, home: string, content: string | Uint8Array): string {
  return writeFile(join(home, ".codex/sessions", ...ROLLOUT.exec(name)!.slice(1, 4), name), content);
}

/** A rollout with a `history_base` needs the files that it points into, byte for byte. */
function installNeighbours(file: string, home: string): void {
  // Few jobs come here, and the others start sooner without this module.
  const { readdirSync } = process.getBuiltinModule("node:fs");
  const folder = dirname(file).replace(/\/\d{4}\/\d\d\/\d\d$/, "");
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (ROLLOUT.test(basename(path))) place(basename(path), home, Deno.readFileSync(join(folder, path)));
  }
}

function displayed(item): DisplayedItem {
  const parts = item.text ?? item.command ?? item.summary ?? item.content ?? [];
  return { ...item, text: [parts].flat().map((part) => typeof part === "string" ? part : part.text ?? "").join("\n") };
}

export const codex: Driver = {
  install(file, home) {
    const { id, history_base } = readRecords(file)[0].payload;
    if (history_base) installNeighbours(file, home);
    const name = ROLLOUT.test(basename(file)) ? basename(file) : `rollout-2026-01-01T00-00-00-${id}.jsonl`;
    // Codex ties a thread to its provider, so the copy names the mock.
    return place(name, home, Deno.readTextFileSync(file).replace(/("model_provider(?:_id)?":\s*)"[^"]*"/g, '$1"mock"'));
  },

  optionsOf: (records) => ({
    model: records.findLast((record) => record.type === "turn_context")?.payload.model,
    remoteCompaction: JSON.stringify(records).includes('"type":"compaction"'),
  }),

  launch,

  async converse(job, url) {
    const server = await codexAppServer(job, url), cwd = job.project;
    const { thread } = job.session
      ? await server.call("thread/resume", { cwd, threadId: ROLLOUT.exec(basename(job.session))![4] })
      : await server.call("thread/start", { cwd });
    const threadId = thread.id;
    for (const text of job.prompts) {
      if (text === "/compact") await server.call("thread/compact/start", { threadId });
      else await server.call("turn/start", { threadId, input: [{ type: "text", text, text_elements: [] }] });
      await server.next(({ method, params }) => method === "turn/completed" && params.threadId === threadId);
    }
    await server.close();
    return { path: thread.path, displayed: thread.turns.map((turn) => turn.items.map(displayed)) };
  },
};
