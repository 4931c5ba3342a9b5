import type { RemovedSession } from "../../plumbing/archive/remove_session.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { byteSize, counted } from "../output/numbers.ts";
import { plainLine } from "../output/plain.ts";
import { dim, yellow } from "../output/style.ts";

const TITLE_LENGTH = 50;

/** A session that is being removed: its id, its title and what goes with it. */
export function removalLine({ session_id, title, size, side_files }: RemovedSession): string {
  const facts = byteSize(size) + (side_files.length ? ` with ${counted(side_files.length, "side file")}` : "");
  return `  ${yellow(plainLine(session_id))}  ${plainLine(oneLine(title, TITLE_LENGTH))}  ${dim(facts)}`;
}
