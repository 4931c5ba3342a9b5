import type { Part } from "../../model/block.ts";
import { defused } from "../../model/note.ts";

const RESULT = "<result>";

export function isNotification(text: string): boolean {
  return text.startsWith("<task-notification>");
}

/** A notification that a background task has ended, with or without a report, or of a monitor's event. */
export function notificationPart(text: string): Part {
  const result = text.indexOf(RESULT), head = result < 0 ? text.split("<event>", 1)[0] : text.slice(0, result);
  const field = (name: string): string | undefined => head.split(`<${name}>`, 2)[1]?.split("<", 1)[0];
  const status = field("status"), summary = field("summary") ?? "";
  const about = { kind: "injected", aboutCall: launchOf(head), task: status && field("task-id"), text } as const;
  const failed = status === "failed" || (summary.endsWith("(exit code 0)") ? false : undefined);
  if (result >= 0) {
    const target = /^Agent "(.*)" (?:finished|completed)$/.exec(summary)?.[1] ?? (summary || undefined);
    return { ...about, use: "report", target, failed, lead: result + RESULT.length };
  }
  return status ? { ...about, use: "remark", failed } : { ...about, use: "report", tool: "event", target: summary };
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
