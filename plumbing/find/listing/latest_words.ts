import type { Part } from "../../model/block.ts";
import type { SessionFile } from "../../model/session.ts";
import { openSession } from "../../read/read_session.ts";
import { LineReader } from "./line_reader.ts";

/** The search ends this far from the end of the file. */
const REACH_BYTES = 1 << 20;

/** The last `count` prompts and answers in a session's file, the latest first, whatever branch they are on. */
export async function latestWords(file: SessionFile, count: number): Promise<Part[]> {
  using lines = new LineReader(await openSession(file));
  const words: Part[] = [];
  for (let end = lines.size; end > 0 && lines.size - end < REACH_BYTES && words.length < count;) {
    for (const start of lines.startsBefore(end, 0).reverse()) {
      const record = words.length < count && end - start < REACH_BYTES ? lines.record(start, end) : undefined;
      if (record) words.push(...file.agent.format.parts(record).filter(isSaid).reverse());
      end = start;
    }
  }
  return words.slice(0, count);
}

function isSaid({ kind, text }: Part): boolean {
  return (kind === "prompt" || kind === "answer") && text.trim() !== "";
}
