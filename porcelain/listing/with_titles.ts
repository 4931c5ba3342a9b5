import { PareError } from "../../plumbing/errors.ts";
import type { AmbiguousSessionError } from "../../plumbing/find/find_session.ts";
import { activeAt } from "../../plumbing/find/listing/entry.ts";
import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { oneLine } from "../../plumbing/model/text.ts";

const SHOWN = 20;
const TITLE_LENGTH = 50;

/** The same error, with a date and a title for each session. Copies share those and their id, so they keep their paths. */
export async function withTitles(error: AmbiguousSessionError): Promise<PareError> {
  const { candidates, code, message } = error;
  if (new Set(candidates.map(({ id }) => id)).size < candidates.length) return error;
  const rows = await Promise.all(candidates.slice(0, SHOWN).map(row));
  const more = candidates.length > SHOWN ? [`  and ${candidates.length - SHOWN} more`] : [];
  return new PareError(code, message, [...rows, ...more, "Give more of the id."].join("\n"));
}

async function row(file: SessionFile): Promise<string> {
  const entry = await entryOf(file).catch(() => undefined);
  return `  ${file.id}  ${entry ? `${activeAt(entry)}  ${oneLine(entry.title, TITLE_LENGTH)}` : file.path}`;
}
