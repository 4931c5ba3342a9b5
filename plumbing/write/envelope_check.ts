import { skipValue, visitMembers } from "../jsonl/walk_json.ts";
import type { Envelope } from "../model/format.ts";

/** What a written line has in its envelope. */
interface Values {
  /** The JSON of each `patched` and `learnt` member. */
  readonly texts: string[];
  /** Undefined if it has no such member. */
  parentId?: string | null;
}

/** A parent that is spelt in any other way is left to the parser. */
const PLAIN_PARENT = /^(?:null|"[\w-]*")$/;

/**
 * Tells which patched lines need not be parsed again, from the texts alone. That saves a tenth of a cut's time.
 *
 * A line needs no parsing if both of these hold:
 * - It has every character of its source line, apart from the values of its parent and of `patched` members. So its
 *   blocks, and the rest of its description, are the source's.
 * - Its `patched` and `learnt` values are those of the line of its type that was parsed last. So they are valid JSON,
 *   and nothing new can be learnt from them.
 */
export class EnvelopeCheck {
  /** By type of line. */
  readonly #lastParsed = new Map<string, readonly string[]>();

  constructor(readonly envelope: Envelope) {}

  /** The parent in `written`, if that needs no parsing. Otherwise it calls `parse`, which says whether the line is valid. */
  readOrParse(
    type: string,
    source: string,
    written: string,
    parse: () => boolean,
  ): Pick<Values, "parentId"> | undefined {
    const values = envelopeValues(source, written, this.envelope), known = this.#lastParsed.get(type);
    if (values && known?.length === values.texts.length && known.every((text, at) => text === values.texts[at])) {
      return values;
    }
    if (parse() && values) this.#lastParsed.set(type, values.texts);
    else this.#lastParsed.delete(type);
  }
}

/** Undefined if `written` differs from `source` anywhere but in the values that a patch may change. */
function envelopeValues(source: string, written: string, envelope: Envelope): Values | undefined {
  const values: Values = { texts: [], parentId: undefined };
  // How far each text has been compared.
  let inSource = 0, inWritten = 0, isSame = true;
  visitMembers(source, envelope, (kind, start, end) => {
    if (kind === "learnt") return void values.texts.push(source.slice(start, end));
    const valueStart = inWritten + start - inSource;
    isSame &&= source.slice(inSource, start) === written.slice(inWritten, valueStart);
    inSource = end;
    inWritten = skipValue(written, valueStart);
    const text = written.slice(valueStart, inWritten);
    if (kind === "patched") values.texts.push(text);
    else if (PLAIN_PARENT.test(text)) values.parentId = JSON.parse(text);
    else isSame = false;
  });
  return isSame && source.slice(inSource) === written.slice(inWritten) ? values : undefined;
}
