import { placesOf } from "../../plumbing/model/bodies.ts";
import { isVisible, messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { stepAt } from "../../plumbing/model/steps.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { subjectOf } from "../../plumbing/plan/stub_text.ts";

/** A message on one line. A call or a result is told by its tool and target, which say more than its first words. */
export function subjectPreview(session: Session, message: Message, length: number): string {
  const place = placesOf([message]).find(({ block }) => block.kind === "call" || block.kind === "result");
  const call = place && !isVisible(message) ? stepAt(session, message, place.at)?.call : undefined;
  if (!call) return messagePreview(session, message, length) || message.type;
  return oneLine(`${call.message === message ? "" : "result of "}${subjectOf(session, call)}`, length);
}
