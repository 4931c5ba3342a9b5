import { type Fault, FAULT_KINDS, type FaultCode } from "../../plumbing/model/fault.ts";
import { listed } from "../../plumbing/model/text.ts";
import { plainLine } from "./plain.ts";
import { dim, red, yellow } from "./style.ts";

/** A person sees this many faults of one kind, and this many places of faults that read the same. */
const [SHOWN, SHOWN_PLACES] = [10, 3];
/** The warnings that may well matter. */
const HAS_EFFECT: readonly FaultCode[] = [
  "dead-reference",
  "hidden-branch",
  "unexplained-refusal",
  "dangling-thinking",
  "scrubbed-thinking",
  "unparsed-arguments",
  "unknown-field",
  "unknown-block",
];

/** With the number that an editor gives its line, where that is known. */
export type PlacedFault = Fault & { readonly line?: number | null };

/** A paragraph for each kind of fault, errors first: where it is, what it does to a resume, and the remedy. */
export function faultParagraphs(faults: readonly PlacedFault[]): string[][] {
  const errorsFirst = ["error", "warning"].flatMap((wanted) => faults.filter(({ severity }) => severity === wanted));
  return [...Map.groupBy(errorsFirst, ({ code, severity }) => `${code} ${severity}`).values()].map(paragraph);
}

function paragraph(faults: readonly PlacedFault[]): string[] {
  const [{ code, severity }] = faults, { effect, remedy } = FAULT_KINDS[code];
  const byMessage = [...Map.groupBy(faults, ({ message }) => message)];
  const unshown = byMessage.slice(SHOWN).flatMap(([, alike]) => alike).length;
  const matters = severity === "error" || HAS_EFFECT.includes(code);
  return [
    `${(severity === "error" ? red : yellow)(severity)} ${code}`,
    ...byMessage.slice(0, SHOWN).map(([message, alike]) =>
      `  ${listed(alike.map(placeOf), SHOWN_PLACES)}: ${plainLine(message)}`
    ),
    ...unshown ? [`  and ${unshown} more`] : [],
    dim(`  Effect: ${matters ? effect : "None, with this agent and model."}`),
    dim(`  Remedy: ${remedy}`),
  ];
}

function placeOf({ index, line }: PlacedFault): string {
  return line ? `@${index} (line ${line})` : `@${index}`;
}
