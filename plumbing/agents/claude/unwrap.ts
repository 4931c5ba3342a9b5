const REMINDER = /<system-reminder>[^]*?(?:<\/system-reminder>|$)/g;
const RESULT = /^<task-notification>[^]*?<(result|event)>([^]*)<\/\1>/;
const BOOKKEEPING = /^<(retrieval_status|task_id|task_type|timestamp)>.*|^Shell cwd was reset to .*/gm;
const TAG = /<\/?(?:tool_use_error|persisted-output|(?:bash-|local-command-)?std(?:out|err)|output)>/g;

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  return (RESULT.exec(text)?.[2] ?? text).replace(REMINDER, "").replace(BOOKKEEPING, "").replace(TAG, "");
}
