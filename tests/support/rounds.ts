import { pickStale, readSession, type Session, type TrimOptions } from "../../mod.ts";
import { trimOf } from "./forks.ts";
import { readRecords, toLines } from "./story.ts";

const PARENTS = [["parentUuid", "uuid"], ["parentId", "id"]];

/**
 * Replays a session's file in `rounds` parts, as if it had been trimmed after each and the work had gone on in the
 * fork. The file itself becomes the first part.
 */
export async function inRounds(path: string, rounds: number, options?: TrimOptions): Promise<Session> {
  const records = readRecords(path), { thread } = await readSession(path);
  // A part ends where the model is about to speak, with no call open.
  let open = 0;
  const stops = thread.filter(({ blocks }) => {
    const count = (kind: string) => blocks.filter((block) => block.kind === kind).length;
    open += count("call") - count("result");
    return open === 0 && count("result") > 0;
  }).map(({ index }) => index + 1);
  const ends = Array.from({ length: rounds - 1 }, (_, n) => stops[Math.floor((n + 1) * stops.length / rounds)]);
  let done = 0;
  Deno.writeTextFileSync(path, "");
  for (const end of [...ends, records.length]) {
    const have = readRecords(path), more = records.slice(done, end);
    for (const [parent, id] of PARENTS) {
      const known = new Set([...have, ...more].map((record) => record[id]));
      const last = have.findLast((record) => parent in record)?.[id];
      for (const record of more) if (record[parent] && !known.has(record[parent])) record[parent] = last;
    }
    let ordinal = have.at(-1)?.ordinal ?? -1;
    for (const record of more) if ("ordinal" in record) record.ordinal = ++ordinal;
    Deno.writeTextFileSync(path, toLines(more), { append: true });
    const session = await readSession(path);
    if (pickStale(session, options).length) path = (await trimOf(session, options)).path;
    done = end;
  }
  return await readSession(path);
}
