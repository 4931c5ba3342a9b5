import type { RedactRecord } from "../../plumbing/redact/redact.ts";
import type { FileRecord } from "../../plumbing/redact/search_files.ts";
import { counted } from "./numbers.ts";
import { plainLine } from "./plain.ts";
import { dim } from "./style.ts";

const MOST_INDICES = 6;

function countOf(files: readonly FileRecord[]): number {
  return files.flatMap(({ found }) => found).reduce((sum, { count }) => sum + count, 0);
}

/** One line for each file, with the messages that hold a secret. */
export function placeLines(files: readonly FileRecord[]): string[] {
  return files.map((file) => {
    const indices = [...new Set(file.found.flatMap(({ indices }) => indices))].sort((a, b) => a - b);
    const shown = indices.slice(0, MOST_INDICES).map((index) => `@${index}`).join(" ");
    const where = `${counted(countOf([file]), "place")}${shown && `: ${shown}`}${
      indices.length > MOST_INDICES ? " …" : ""
    }`;
    return `  ${plainLine(file.path)}  ${dim(where)}`;
  });
}

/** What was masked, or would be, and what was not. `brief` leaves out the advice, for a question that follows. */
export function redactSummary({ files, files_searched, dry_run }: RedactRecord, { brief = false } = {}): string[] {
  const masked = files.filter(({ masked }) => masked), left = files.filter(({ problem }) => problem);
  const thinking = masked.reduce((sum, { thinking_removed }) => sum + thinking_removed, 0), lines: string[] = [];
  if (!files.length) lines.push(`Not found in ${counted(files_searched, "file")}.`);
  if (masked.length) {
    const amount = `${counted(countOf(masked), "place")} in ${counted(masked.length, "file")}`;
    lines.push(`${dry_run ? "Would mask" : "Masked"} ${amount}:`, ...placeLines(masked));
  }
  if (thinking) {
    const what = `the thinking of ${counted(thinking, "later message")}`;
    lines.push(`${dry_run ? "Would remove" : "Removed"} ${what}, which the API would refuse after the change.`);
  }
  if (left.length) lines.push(dry_run ? "Cannot be cleaned:" : "Not clean:");
  for (const { path, problem } of left) lines.push(`  ${plainLine(path)}: ${plainLine(problem!)}`);
  if (!brief && files.length) {
    lines.push("Revoke the secret all the same: what a session held was sent to the model's provider.");
  }
  return lines;
}
