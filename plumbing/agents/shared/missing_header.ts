import type { Fault } from "../../model/fault.ts";
import { FORGOTTEN, type Message, UNREADABLE } from "../../model/session.ts";

/** The fault of a file whose first record is not its header. The client passes over lines of the kind `unknown`. */
export function missingHeader(lines: readonly Message<{ readonly kind: string }>[], unknown?: string): Fault[] {
  const first = lines.find(({ type, facts }) => type === FORGOTTEN || (type !== UNREADABLE && facts.kind !== unknown));
  if (!first || first.type === FORGOTTEN || first.facts.kind === "header") return [];
  const header = lines.find(({ facts }) => facts.kind === "header");
  const message = header ? `it comes before the header, which is at @${header.index}` : "no header comes before it";
  return [{ code: "missing-header", severity: "error", index: first.index, message }];
}
