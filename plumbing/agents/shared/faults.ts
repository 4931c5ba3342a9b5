// The kinds of damage that several formats have in common.
import type { Fault } from "../../model/fault.ts";
import { FORGOTTEN, type Message, UNREADABLE } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";

/** Unlike an outage or a rate limit, these come again with every prompt. Clients put some into words of their own. */
const REFUSAL =
  /^\D{0,40}\b(?:400|413|422)\b|bad request|invalid.request|invalid '|too (?:large|long)|context window|\b(?:pdf|image)\b|item with id/i;
const MESSAGE = /"message":\s*"((?:[^"\\]|\\.)*)"/;

/** What an API said, if the error that a client recorded is a refusal of the request itself. */
export function refusalIn(error: string | undefined): string | undefined {
  if (error === undefined || !REFUSAL.test(error)) return undefined;
  const said = MESSAGE.exec(error)?.[1].replace(/\\(.)/g, (_, escaped) => escaped === "n" ? " " : escaped);
  return oneLine(said ? `${/^[^{]*/.exec(error)![0]}${said}` : error, 600);
}

/** A fault for each refusal since the API last took a request. `checkSession` explains the last, and a fork has none. */
export function refusals<Facts extends { readonly refusal?: string }>(
  lines: readonly Message<Facts>[],
  wasAccepted: (line: Message<Facts>) => boolean,
): Fault[] {
  return lines.slice(lines.findLastIndex(wasAccepted) + 1).flatMap(({ index, facts: { refusal } }) =>
    refusal === undefined ? [] : { code: "refused", severity: "error", index, message: refusal }
  );
}

/** The fault of a file whose first record is not its header. The client passes over lines of the kind `unknown`. */
export function missingHeader(lines: readonly Message<{ readonly kind: string }>[], unknown?: string): Fault[] {
  const first = lines.find(({ type, facts }) => type === FORGOTTEN || (type !== UNREADABLE && facts.kind !== unknown));
  if (!first || first.type === FORGOTTEN || first.facts.kind === "header") return [];
  const header = lines.find(({ facts }) => facts.kind === "header");
  const message = header ? `it comes before the header, which is at @${header.index}` : "no header comes before it";
  return [{ code: "missing-header", severity: "error", index: first.index, message }];
}

/** A fault for each line whose reader found that it `lacks` a field. */
export function missingFields(lines: readonly Message<{ readonly lacks?: string }>[]): Fault[] {
  return lines.filter(({ facts }) => facts.lacks !== undefined).map(({ index, facts }) => (
    { code: "missing-field", severity: "error", index, message: `the line has no valid \`${facts.lacks}\`` }
  ));
}
