import { PareError } from "../errors.ts";
import { threadPlaces } from "../model/bodies.ts";
import { DROP, type Edit, editOf, type Operation } from "../model/edit.ts";
import { type Fault, FAULT_KINDS } from "../model/fault.ts";
import { type Session, UNREADABLE } from "../model/session.ts";
import { checkSession } from "../read/check_session.ts";

export interface RepairOptions {
  /** Also remove all reasoning, which another account cannot send. */
  readonly dropThinking?: boolean;
}

/** The edits that `repair` requests: one for each fault. Throws if part of the session is missing, which no edit mends. */
export function pickRepairs(session: Session, { dropThinking }: RepairOptions = {}): Edit[] {
  const thinking = dropThinking ? threadPlaces(session).filter(({ block }) => block.kind === "thinking") : [];
  return [
    ...checkSession(session).map((fault) => repairOf(session, fault)),
    ...thinking.map(({ message, at }) => editOf(session, message, DROP, "thinking", at)),
  ];
}

/** The edit that mends a fault. */
export function repairOf(session: Session, { code, index, block, message }: Fault): Edit {
  const edit = (operation: Operation, reason: string = code): Edit =>
    editOf(session, session.messages[index], operation, reason, block);
  switch (code) {
    case "missing-base":
      throw new PareError(code, `${session.path} cannot be mended: ${message}`, FAULT_KINDS[code].remedy);
    case "unreadable-line":
      // A record behind a torn one is whole, and is written by itself.
      return session.messages[index].type === UNREADABLE ? edit(DROP, "unreadable") : edit({ op: "mend", fix: code });
    case "orphan-result":
    case "empty-content":
    case "bad-signature":
    case "dangling-thinking":
      return edit(DROP);
    case "oversized-image":
      return edit({ op: "stub" });
    default:
      return edit({ op: "mend", fix: code });
  }
}
