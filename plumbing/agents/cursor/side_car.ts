import { fileSource } from "../../jsonl/byte_source.ts";
import { asObject, asString, type Json } from "../../jsonl/json.ts";
import { parseRecord } from "../../jsonl/parse_record.ts";
import { scanLines } from "../../jsonl/scan_lines.ts";
import type { Session } from "../../model/session.ts";
import { exists } from "../../storage/paths.ts";
import { isDatabase } from "../shared/sqlite.ts";

export const SIDE_CAR = ".excised.jsonl";

function firstRecord(path: string): Json {
  let record: Json | undefined;
  try {
    scanLines(fileSource(path), (bytes) => {
      record = parseRecord(bytes);
      return record !== undefined;
    }, { chunkBytes: 1 << 14 });
  } catch { /* whoever reads the file reports that */ }
  return record ?? {};
}

/** The id that pare gave a side-car. */
export function sideCarId(path: string): string | undefined {
  return asString(asObject(firstRecord(path).pare).id);
}

/**
 * `NAME.excised.jsonl`, and `NAME.2.excised.jsonl` for an edit of that. Where it holds another chat of the same
 * database, the chat's id follows the name.
 */
export function forkPath({ path, id }: Pick<Session, "path" | "id">): string {
  const [, name, number = "1"] = /^(.*?)(?:\.(\d{1,4}))?\.excised\.jsonl$/s.exec(path) ?? [];
  if (name !== undefined) return `${name}.${Number(number) + 1}${SIDE_CAR}`;
  if (!isDatabase(path)) return path.replace(/\.jsonl$/, "") + SIDE_CAR;
  const plain = path + SIDE_CAR, own = `${path}.${id.replace(/[^\w-]/g, "_")}${SIDE_CAR}`;
  return exists(own) || (firstRecord(plain).composerId ?? id) !== id ? own : plain;
}
