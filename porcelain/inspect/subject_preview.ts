import { logOf } from "../../plumbing/log/find_logs.ts";
import { placesOf } from "../../plumbing/model/bodies.ts";
import { isVisible, messagePreview } from "../../plumbing/model/describe_message.ts";
import type { Message, Session } from "../../plumbing/model/session.ts";
import { type Step, stepAt } from "../../plumbing/model/steps.ts";
import { oneLine } from "../../plumbing/model/text.ts";
import { subjectOf } from "../../plumbing/plan/stub_text.ts";
import { counted } from "../output/numbers.ts";

/** A message on one line. A call or a result is told by its tool and target, which say more than its first words. */
export function subjectPreview(session: Session, message: Message, length: number): string {
  const place = placesOf([message]).find(({ block }) => block.kind === "call" || block.kind === "result");
  const step = place && !isVisible(message) ? stepAt(session, message, place.at) : undefined;
  if (!step?.call) return messagePreview(session, message, length) || message.type;
  return oneLine(`${step.call.message === message ? "" : "result of "}${stepSubject(session, step)}`, length);
}

/** A step's tool and target, or what a log stands for. The step must have its call. */
export function stepSubject(session: Session, step: Step): string {
  const log = logOf(session, step);
  return log ? `log of ${counted(log.steps, "folded step")}, ${log.recalls[0]}` : subjectOf(session, step.call!);
}

/** A path from the session's folder, if it lies in that. */
export function inProject({ about: { cwd } }: Session, path: string): string {
  const isInside = cwd && (path.startsWith(`${cwd}/`) || path.startsWith(`${cwd}\\`));
  return isInside ? path.slice(cwd.length + 1) : path;
}
