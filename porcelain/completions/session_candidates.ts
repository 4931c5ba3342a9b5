import { locateSessions } from "../../plumbing/find/find_session.ts";
import { stampFiles } from "../../plumbing/find/listing/stamp_files.ts";
import { entryOf } from "../../plumbing/find/ls_sessions.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { findOptions } from "../cli/choose_session.ts";
import { plainLine } from "../output/plain.ts";
import type { CompletionWord } from "./complete.ts";

/** A title costs a read of the file, and Tab must answer at once. */
const TITLED = 40;

function titleOf(file: SessionFile): Promise<string> {
  return entryOf(file).then(({ title }) => plainLine(title ?? ""), () => "");
}

/** The sessions whose ids start with `prefix`, latest first. */
export async function sessionCandidates(prefix: string): Promise<CompletionWord[]> {
  // Bash puts a candidate on the command line unquoted.
  const files = (await locateSessions(await findOptions({})))
    .filter(({ id = "" }) => id.startsWith(prefix) && /^\w[\w-]*$/.test(id));
  return await Array.fromAsync(
    stampFiles(files),
    async ({ file }, rank): Promise<CompletionWord> => [file.id!, rank < TITLED ? await titleOf(file) : ""],
  );
}
