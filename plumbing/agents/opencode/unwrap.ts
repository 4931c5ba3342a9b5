const FILE_HEADING = /^<path>.*<\/path>\n<type>.*<\/type>\n|^Read file .*, lines \d+-\d+\n/;
const TAG = /^<\/?(?:content|entries|subagent|shell|task|task_result|(?:bash|shell)_metadata)(?: .*)?>$/gm;
const BOOKKEEPING = /^(?:task_id: ses_|\(End of file - total |\[showing lines |Full output saved to: ).*/gm;

/** A tool's own output, or a subagent's own words. */
export function unwrap(text: string): string {
  return text.replace(FILE_HEADING, "").replace(TAG, "").replace(BOOKKEEPING, "");
}
