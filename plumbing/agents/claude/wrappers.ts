import type { BlockTraits, InjectedUse } from "../../model/block.ts";
import { NOTE_TAG } from "../../model/note.ts";
import { isContextTag, withoutWrappers } from "../../model/without_wrappers.ts";

const STANDING: BlockTraits = { kind: "injected" };
const OUTPUT: BlockTraits = { kind: "injected", use: "output" };

/** The tags in which the client puts text that the user did not type. Any other tag may be the user's own. */
const WRAPPERS = new Map<string | undefined, BlockTraits>([
  ["system-reminder", STANDING],
  ["command-name", STANDING],
  ["command-message", STANDING],
  ["local-command-caveat", STANDING],
  ["bash-input", STANDING],
  ["user-prompt-submit-hook", STANDING],
  ["local-command-stdout", OUTPUT],
  ["local-command-stderr", OUTPUT],
  ["bash-stdout", OUTPUT],
  ["bash-stderr", OUTPUT],
  ["ide_selection", OUTPUT],
  ["ide_diagnostics", { kind: "injected", use: "snapshot" }],
  ["ide_opened_file", { kind: "injected", use: "reminder", series: "ide_opened_file" }],
  [NOTE_TAG, { kind: "injected", use: "note" }],
]);

/** What a teammate says is a prompt: it starts a turn, and is all that a teammate's own session is ever asked. */
const ENVELOPE =
  /<teammate-message teammate_id="([^"]{0,200})"[^>]{0,500}>\s*|<\/?(?:teammate-message|pasted_content)\b[^>]{0,500}>\s*/g;
/** The client's own word that a teammate is idle or has ended. */
const TEAM_NOTICE = /^\s*<teammate-message[^>]*>\s*\{"type":[^\n]*\s*<\/teammate-message>\s*$/;

/** A compaction by pare's mod can keep an attachment only as text. Without a label it would stay for good. */
const REBUILT = /^<system-reminder>\n\[(reminder|snapshot|remark|skill|summary): (.*)\]\n/;

const REMINDER = /<system-reminder>[^]*?(?:<\/system-reminder>|$)/g;
const REPORT = /^<task-notification>[^]{0,5000}?<(result|event)>([^]*?)(?:<\/\1>|$)/;
const ENDING = /^<task-notification>[^]{0,5000}?<summary>(?:Background command "[^<]{0,2000}" )?([^<]*)/;
const BOOKKEEPING =
  /^<(retrieval_status|task_id|task_type|timestamp|status|exit_code)>.*|^(?:agentId: |\[Subagent hand-back\] ).*|<usage>[^<]*<\/usage>|^(?:Shell cwd was reset to|Session cwd remains|Command running in background with ID:) .*/gm;
const TAG = /<\/?(?:tool_use_error|persisted-output|(?:bash-|local-command-)?std(?:out|err)|output)>/g;

/** The name of the tag that `text` starts with. */
export function leadingTag(text: string): string | undefined {
  return text.charCodeAt(0) > 60 ? undefined : /^\s*<([\w-]+)[ >]/.exec(text)?.[1];
}

/** What a user line's text is if the client wrote it, and undefined if the user did. */
export function wrapperTraits(text: string): BlockTraits | undefined {
  if (text.startsWith("[Request interrupted by user") || TEAM_NOTICE.test(text)) return STANDING;
  const tag = leadingTag(text), [, use, about] = REBUILT.exec(text) ?? [];
  if (use) return { kind: "injected", use: use as InjectedUse, [use === "reminder" ? "series" : "target"]: about };
  return isContextTag(tag) && precedesRequest(text) ? undefined : WRAPPERS.get(tag);
}

/** Injected text for a line that looks like the user's, in a wrapper from which `wrapperTraits` reads its use again. */
export function wrappedAs({ use, series, target }: BlockTraits, text: string): string {
  const labelled = `<system-reminder>\n[${use}: ${(series ?? target ?? "").replace(/\s/g, " ")}]\n`;
  const inner = /^<system-reminder>\n([^]*)\n<\/system-reminder>\s*$/.exec(text)?.[1] ?? text;
  return `${REBUILT.test(labelled) ? labelled : "<system-reminder>\n"}${inner}\n</system-reminder>`;
}

/** A prompt without the tags around what was pasted. A teammate's message starts with its sender. */
export function request(prompt: string): string {
  const plain = prompt.replace(ENVELOPE, (_, sender?: string) => sender ? `From ${sender}: ` : "");
  return plain === prompt ? prompt : plain.trim();
}

function precedesRequest(text: string): boolean {
  if (!text.trimEnd().endsWith(">")) return true;
  // A reminder may quote its own closing tag, as in a file that it shows. Then the rest still has one.
  const rest = withoutWrappers(text, isContextTag);
  const isAsked = [undefined, "teammate-message", "pasted_content"].includes(leadingTag(rest));
  return rest !== "" && isAsked && !rest.includes(`</${leadingTag(text)}>`);
}

/** A slash command as it was typed. */
export function typedCommand(text: string): string | undefined {
  const name = /<command-name>([^<]*)<\/command-name>/.exec(text)?.[1];
  return name && `${name} ${/<command-args>([^]*)<\/command-args>/.exec(text)?.[1] ?? ""}`.trim();
}

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  const own = REPORT.exec(text)?.[2] ?? ENDING.exec(text)?.[1];
  const plain = own?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") ?? text;
  return plain.replace(REMINDER, "").replace(BOOKKEEPING, "").replace(TAG, "");
}
