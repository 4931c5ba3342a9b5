import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { HistoryLine } from "../../model/extension.ts";
import { buildRows, isRestored } from "./build_rows.ts";
import type { Facts } from "./describe.ts";
import { parts } from "./parts.ts";

type Line = HistoryLine<Facts>;

/** The attachments that the client sends afresh with the first prompt after any compaction. */
const SET_UP = new Set(["environment", "model", "date", "instructions", "remote_session_change", "session_context"]);
const COMPACTING_COMMAND = /^<command-name>\/(compact|pare)<\/command-name>/;

/** What the mod says of the client's own compaction, if that runs too. */
export interface Restored {
  /** The openings of the skills that it will restore. It has forgotten those from before a resume. */
  readonly skills: readonly string[];
}

export function restoredBy({ restores, skills }: Json): Restored | undefined {
  return restores === true ? { skills: Array.isArray(skills) ? skills.map(String) : [] } : undefined;
}

/** The lines of a history without what would pile up from one compaction to the next. */
export function linesWorthKeeping(lines: readonly Line[], restored?: Restored): Line[] {
  return withoutRepeats(withoutIdleCaveats(withoutOwnCommands(lines.filter((line) => !comesAgain(line, restored)))));
}

/** Whether the client will say afresh what this line says. */
export function comesAgain(line: Line, restored?: Restored): boolean {
  return isSetUp(line) || (restored !== undefined && (isRestored(line) || isSkillOf(restored, line)));
}

function isSkillOf({ skills }: Restored, { record, message: { blocks: [block] } }: Line): boolean {
  return block?.use === "skill" && skills.some((opening) => parts(record)[0].text.includes(opening));
}

function isSetUp({ record }: Line): boolean {
  return SET_UP.has(asString(asObject(record.attachment).type) ?? "");
}

function textOf(line?: Line): string {
  return asString(asObject(line?.record.message).content ?? line?.record.content) ?? "";
}

function withoutOwnCommands(lines: readonly Line[]): Line[] {
  const isOwn = (at: number): boolean => COMPACTING_COMMAND.test(textOf(lines[at]));
  return lines.filter((line, at) => !isOwn(at) && !(line.message.facts.kind === "command-output" && isOwn(at - 1)));
}

/** A caveat says that what follows is no request. Without its command, it would say so of a prompt. */
function withoutIdleCaveats(lines: readonly Line[]): Line[] {
  return lines.filter((line, at) =>
    !textOf(line).startsWith("<local-command-caveat>") || /^<(command-|bash-input)/.test(textOf(lines[at + 1]))
  );
}

/** Of text that the client adds again and again, only the latest stays. */
function withoutRepeats(lines: readonly Line[]): Line[] {
  const keys = lines.map((line) => {
    const { type, facts, blocks } = line.message;
    const isAdded = (type === "attachment" || facts.built) && blocks.length === 1 && blocks[0].kind === "injected";
    return isAdded ? JSON.stringify(buildRows(line, new Set())) : undefined;
  });
  const latest = new Map(keys.map((key, at) => [key, at]));
  return lines.filter((_, at) => keys[at] === undefined || latest.get(keys[at]) === at);
}
