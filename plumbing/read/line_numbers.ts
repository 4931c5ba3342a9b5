import { bytesAt } from "../jsonl/byte_source.ts";
import type { Session } from "../model/session.ts";

/**
 * The numbers that an editor gives the lines of these messages, which come in file order. They differ from the indices
 * by one and by the blank lines. Null where the session is not one plain file.
 */
export function lineNumbers({ source, messages }: Session, indices: readonly number[]): (number | null)[] {
  let next = 0, line = 1;
  return indices.map((index) => {
    if (source.file === undefined) return null;
    for (; next <= index; next++) {
      const { offset = 0, length = 0, split } = messages[next - 1] ?? {};
      const start = split ? offset : offset + length, gap = messages[next].offset - start;
      if (next > 0 && gap === 1) line++;
      else if (gap > 0) line += bytesAt(source, start, gap).filter((byte) => byte === 10).length;
    }
    return line;
  });
}
