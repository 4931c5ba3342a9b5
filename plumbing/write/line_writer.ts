import { decodeLine } from "../jsonl/parse_record.ts";
import type { Store } from "../model/store.ts";
import { addLineReferences, type References } from "../archive/references_in.ts";
import type { AtomicFile } from "../storage/atomic_file.ts";

const NEWLINE = new Uint8Array([10]);

/** Writes a session's lines as its agent's file: one below the other, or inside its JSON document. */
export class LineWriter {
  /** Those in the lines so far. */
  readonly references: References = new Map();
  #count = 0;

  constructor(readonly file: AtomicFile, readonly store: Store) {}

  write(line: string | Uint8Array): void {
    const { file, store: { document } } = this;
    addLineReferences(this.references, typeof line === "string" ? line : decodeLine(line));
    if (document) file.writeText(document.before(this.#count++));
    if (typeof line === "string") file.writeText(line);
    else file.write(line);
    if (!document) file.write(NEWLINE);
  }

  /** Follows the last line. */
  end(): void {
    const { file, store: { document } } = this;
    if (document) file.writeText(document.end(this.#count));
  }
}
