import { asNumber, asObject, asObjects, asString, type Json, parseObject } from "../../jsonl/json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { Checks, Extension, HookReply, HookRequest, Obstacle } from "../../model/extension.ts";
import { join } from "../../storage/paths.ts";
import type { Facts } from "./describe.ts";
import { currentHome } from "./folders.ts";
import type { CodexSession, Links } from "./link.ts";

const PLUGIN = "pare@pare";
/** What Codex notes on trusting one of the plugin's hooks, and keeps when the plugin goes. */
const TRUST = /^\n?\[hooks\.state\."pare@pare:.*\]\r?\n(?:\w.*(?:\r?\n|$))*/gm;
const EMPTY_STATE = /^\n?\[hooks\.state\]\r?\n(?!\w)/m;

export const extension: Extension<Facts, Links> = {
  gives: [
    "Typing `pare` writes a trimmed fork and gives its /resume line, with no model call.",
    "Codex compacts when it does today. pare starts no compaction.",
    "After Codex's own compaction, the model gets its earlier answers, the changed files and a way to recall.",
  ],
  otherwise: ["Type `!pare trim` in Codex, and then `/resume ID` with the id that it prints."],
  hasRecallTool: false,
  settingsFile: () => join(currentHome(), "config.toml"),
  installing: (folder) => [["plugin", "marketplace", "add", folder], ["plugin", "add", PLUGIN]],
  removing: () => [["plugin", "remove", PLUGIN], ["plugin", "marketplace", "remove", "pare"]],
  restored,
  check,
  hooks: { request, reply, window },
};

function restored(text: string, before: string): string {
  const untrusted = text.replace(TRUST, "");
  const tidied = EMPTY_STATE.test(before) ? untrusted : untrusted.replace(EMPTY_STATE, "");
  return tidied.trim() === before.trim() ? before : tidied;
}

async function check({ output }: Checks): Promise<Obstacle | undefined> {
  const input = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "pare", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: {} },
  ].map((message) => JSON.stringify(message));
  const until = (line: string): boolean => parseObject(line)?.id === 2;
  const answer = (await output({ argv: ["codex", "app-server"], input, until })).split("\n").find(until);
  const hooks = asObjects(asObject(parseObject(answer ?? "")?.result).data)
    .flatMap(({ hooks }) => asObjects(hooks)).filter(({ pluginId }) => pluginId === PLUGIN);
  if (!hooks.length) {
    const hint = "Plugins and hooks must be on, in a current Codex: see `codex features list`.";
    return { cause: "it does not load the plugin's hooks", hint };
  }
  if (hooks.every(({ enabled, trustStatus }) => enabled && trustStatus === "trusted")) return undefined;
  const hint = "Start `codex` and trust them when it asks, or under /hooks.";
  return { cause: "it runs pare's hooks only once you trust them", hint, pending: true };
}

function request({ hook_event_name: event, source, prompt, transcript_path }: Json): HookRequest | undefined {
  const path = asString(transcript_path) ?? "";
  if (event === "UserPromptSubmit") return asString(prompt)?.trim() === "pare" ? { kind: "fork", path } : undefined;
  if (event !== "SessionStart") return undefined;
  if (source === "compact") return { kind: "compacted", path };
  return source === "resume" ? { kind: "resumed", path } : undefined;
}

function reply({ kind }: HookRequest, { notice, context, forkId }: HookReply): Json {
  // A blocked prompt is not sent, and the reason is shown.
  if (kind === "fork") return { decision: "block", reason: forkId ? `${notice} Type: /resume ${forkId}` : notice };
  const hookSpecificOutput = { hookEventName: "SessionStart", additionalContext: context };
  return { systemMessage: notice, ...context ? { hookSpecificOutput } : {} };
}

function window(session: CodexSession): number | undefined {
  const start = session.messages.findLast(({ facts }) => facts.kind === "start");
  return start && asNumber(asObject(readRecord(session, start).payload).model_context_window);
}
