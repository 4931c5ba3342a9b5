import { dim } from "./style.ts";

/** What every edit says. A snapshot can still be restored after other edits. */
export function undoLine(snapshot?: string | null): string {
  return `Undo with: pare undo${snapshot ? dim(` (or later: pare rollback ${snapshot})`) : ""}`;
}
