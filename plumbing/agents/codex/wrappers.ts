import type { BlockTraits, InjectedUse } from "../../model/block.ts";
import { isNote, STUB_MARK } from "../../model/note.ts";

/** What a message's text is. Context is told to the model once, so it must outlive the turn that brought it. */
export type Wrapper = BlockTraits & { readonly context?: boolean };

const PROMPT: Wrapper = { kind: "prompt" };
const CONTEXT: Wrapper = { kind: "injected", context: true };
const INJECTED: Wrapper = { kind: "injected" };
const injected = (use: InjectedUse, series?: string): Wrapper => ({ kind: "injected", use, series });

const BY_TAG = new Map<string, Wrapper>([
  ["environment_context", CONTEXT],
  ["user_instructions", CONTEXT],
  ["recommended_plugins", CONTEXT],
  ["skill", injected("skill")],
  ["hook_prompt", INJECTED],
  ["user_action", INJECTED],
  ["turn_aborted", injected("reminder", "turn_aborted")],
  ["user_shell_command", injected("output")],
]);

const TAG = /^\s*<([a-z][\w-]{0,40})[ >]/;
const AGENTS_MD = "# AGENTS.md instructions";
const WARNING = /^Warning: (?:apply_patch was requested|The maximum number of unified exec|Your account was flagged)/;
const NOTIFIED = /"agent_(?:id|path)":"([^"]+)"/;
const SUMMARY = "Another language model";

/** The text before or after an attached image. */
export function isImageLabel(text: unknown): boolean {
  return typeof text === "string" && text.length < 2000 && /^<(?:\/image|image(?: name=.*)?)>$/.test(text);
}

/** Whether the text alone cannot tell if the user or Codex wrote it. */
export function isAmbiguous(text: string): boolean {
  return (TAG.test(text) || text.startsWith(AGENTS_MD)) && !isNote(text);
}

/** What a text is, in a user or developer message. Newer files state its `origin`, such as `user.text`. */
export function wrapperOf(role: unknown, text: string, origin: string | undefined, compacted: boolean): Wrapper {
  if (isNote(text) || (text.startsWith(STUB_MARK) && text.indexOf("]") === text.length - 1)) return injected("note");
  if (origin?.startsWith("user.")) return PROMPT;
  if (origin === "compaction.summary" || (compacted && text.startsWith(SUMMARY))) return injected("summary");
  if (text.startsWith("<subagent_notification>")) {
    return { kind: "injected", use: "report", task: NOTIFIED.exec(text)?.[1] };
  }
  const tagged = BY_TAG.get(TAG.exec(text)?.[1] ?? "");
  if (tagged) return tagged;
  if (role !== "user" || text.startsWith(AGENTS_MD)) return CONTEXT;
  if (WARNING.test(text)) return INJECTED;
  return origin === undefined || origin === "unknown" ? PROMPT : CONTEXT;
}
