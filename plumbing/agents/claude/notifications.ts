import type { Part } from "../../model/block.ts";
import { defused } from "../../model/note.ts";

const RESULT = "<result>";

export function isNotification(text: string): boolean {
  return text.startsWith("<task-notification>");
}

/** A notification that a background task has ended, with or without a report. */
export function notificationPart(text: string): Part {
  const result = text.indexOf(RESULT);
  if (result >= 0) {
    const head = text.slice(0, result), target = /<summary>([^<]*)/.exec(head)?.[1];
    return { kind: "injected", use: "report", aboutCall: launchOf(head), target, lead: result + RESULT.length, text };
  }
  // A monitor's event has no result, and still says something.
  return { kind: "injected", use: text.includes("<status>") ? "remark" : "report", aboutCall: launchOf(text), text };
}

/** The id of the call that started the task. */
export function launchOf(text: string): string | undefined {
  return /<tool-use-id>([\w-]+)</.exec(text)?.[1];
}

/** The notification with `stub` as its result. Without the ids, the client would inject the notification anew. */
export function shortenedNotification(text: string, stub: string): string {
  const head = text.split(RESULT, 1)[0].match(/<(task-id|tool-use-id|status|summary)>[^<]*<\/\1>/g) ?? [];
  const result = defused(stub, "task-notification|result>");
  return ["<task-notification>", ...head, `${RESULT}${result}</result>`, "</task-notification>"].join("\n");
}
