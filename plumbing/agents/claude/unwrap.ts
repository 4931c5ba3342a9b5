const REMINDER = /<system-reminder>[^]*?(?:<\/system-reminder>|$)/g;
const RESULT = /^<task-notification>[^]{0,5000}?<(result|event)>([^]*?)(?:<\/\1>|$)/;
const ENDING = /^<task-notification>[^]{0,5000}?<summary>(?:Background command "[^<]{0,2000}" )?([^<]*)/;
const BOOKKEEPING =
  /^<(retrieval_status|task_id|task_type|timestamp)>.*|^(?:Shell cwd was reset to|Session cwd remains|Command running in background with ID:) .*/gm;
const TAG = /<\/?(?:tool_use_error|persisted-output|(?:bash-|local-command-)?std(?:out|err)|output)>/g;

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  const own = RESULT.exec(text)?.[2] ?? ENDING.exec(text)?.[1];
  const plain = own?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") ?? text;
  return plain.replace(REMINDER, "").replace(BOOKKEEPING, "").replace(TAG, "");
}
