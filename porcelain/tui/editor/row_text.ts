// What rows are called, and the text behind them.
import { parseObject } from "../../../plumbing/jsonl/json.ts";
import { blockText, readParts } from "../../../plumbing/model/bodies.ts";
import { isSpoken, sizeText } from "../../../plumbing/model/describe_message.ts";
import type { Place, Session } from "../../../plumbing/model/session.ts";
import { resultOf } from "../../../plumbing/model/steps.ts";
import { oneLine } from "../../../plumbing/model/text.ts";
import { stepSubject } from "../../inspect/subject_preview.ts";
import { KIND_LOOKS } from "../../output/bars.ts";
import { byteSize } from "../../output/numbers.ts";
import { plainLine } from "../../output/plain.ts";
import { dim, red } from "../../output/style.ts";
import type { Row } from "./rows.ts";

const LABEL_LENGTH = 200;

/** A row on one line, coloured and safe for a terminal. */
export function labelOf(session: Session, row: Row): string {
  return row.cache.label ??= makeLabel(session, row);
}

function makeLabel(session: Session, row: Row): string {
  const { kind, step, places } = row;
  const prompt = kind === "turn" && places.find(({ block }) => block.kind === "prompt");
  if (prompt) return excerpt(session, prompt);
  if (kind === "loose") return dim(looseName(row));
  if (!step?.call) return `${headingOf(places[0])} ${excerpt(session, places[0])}`;
  const [tool, ...target] = plainLine(stepSubject(session, step)).split(" ");
  const failed = resultOf(step)?.block.failed ? red(" failed") : "";
  return `${KIND_LOOKS.call.style(tool)}${failed} ${target.join(" ") || excerpt(session, step.call)}`;
}

export function looseName({ places }: Row): string {
  return places.some(({ block }) => block.use === "summary")
    ? "Summary of earlier messages"
    : "Instructions and set-up";
}

/** What kind of block this is, in its colour. */
export function headingOf({ block: { kind, use, failed, tool } }: Place): string {
  const name = kind === "injected" ? use ?? kind : kind === "call" && tool ? plainLine(tool) : kind;
  return KIND_LOOKS[kind].style(name) + (failed ? red(" failed") : "");
}

function excerpt(session: Session, place: Place): string {
  return plainLine(oneLine(fullText(session, place), LABEL_LENGTH));
}

/** A block's text for a person. It is not yet safe for a terminal. */
export function fullText(session: Session, place: Place): string {
  const { kind, pixels, opaqueTokens } = place.block;
  if (kind === "image") {
    const { image } = readParts(session, place.message)[place.at] ?? {};
    const facts = [image?.mediaType, image && byteSize(image.base64.length * 0.75), pixels && sizeText(pixels)];
    return `(${facts.filter(Boolean).join(", ") || "an image"})`;
  }
  const text = blockText(session, place);
  if (!text.trim()) return opaqueTokens ? "(encrypted)" : "(empty)";
  return kind === "call" ? spelledOut(text) : text;
}

/** A call's input as a line for each field, since escaped JSON hides the code in it. */
function spelledOut(input: string): string {
  const fields = parseObject(input);
  if (!fields) return input;
  return Object.entries(fields).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    return `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
  }).join("\n") || input;
}

/** The blocks that say most about a row: of a turn, its prompt and its last answer. */
export function mainBlocks({ kind, places }: Row): readonly Place[] {
  if (kind !== "turn") return places;
  const spoken = places.filter(({ block }) => isSpoken(block));
  return spoken.length ? [...new Set([spoken[0], spoken.at(-1)!])] : places;
}
