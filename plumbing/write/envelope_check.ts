import { skipValue, visitMembers } from "../jsonl/walk_json.ts";
import type { Envelope } from "../model/format.ts";

/**
 * Tells which patched lines need not be parsed again, from the texts alone. That saves a tenth of a cut's time.
 *
 * A line needs no parsing if both of these hold:
 * - It has every character of its source line, apart from the values of `patched` members. So its description and its
 *   blocks are the source's.
 * - All its envelope's values are those of the line of its type that was parsed last. So they are valid JSON, and
 *   nothing new can be learnt from them.
 */
export class EnvelopeCheck {
  /** By type of line. */
  readonly #lastParsed = new Map<string, readonly string[]>();

  constructor(readonly envelope: Envelope) {}

  /** Calls `parse` unless `written` needs no parsing, and says whether it did. `parse` says whether the line is valid. */
  parseIfNeeded(type: string, source: string, written: string, parse: () => boolean): boolean {
    const values = envelopeValues(source, written, this.envelope), known = this.#lastParsed.get(type);
    if (values && known?.length === values.length && values.every((value, at) => value === known[at])) return false;
    if (parse() && values) this.#lastParsed.set(type, values);
    else this.#lastParsed.delete(type);
    return true;
  }
}

/** The envelope's values in `written`, or undefined if that differs from `source` outside the `patched` ones. */
function envelopeValues(source: string, written: string, envelope: Envelope): string[] | undefined {
  const values: string[] = [];
  // How far each text has been compared.
  let inSource = 0, inWritten = 0, isSame = true;
  visitMembers(source, envelope, (kind, start, end) => {
    if (kind === "learnt") return void values.push(source.slice(start, end));
    const valueStart = inWritten + start - inSource;
    isSame &&= source.slice(inSource, start) === written.slice(inWritten, valueStart);
    inSource = end;
    inWritten = skipValue(written, valueStart);
    values.push(written.slice(valueStart, inWritten));
  });
  return isSame && source.slice(inSource) === written.slice(inWritten) ? values : undefined;
}
