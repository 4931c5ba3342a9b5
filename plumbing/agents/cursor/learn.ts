import { asObject, asString, type Json } from "../../jsonl/json.ts";
import type { About } from "../../model/session.ts";
import { learnOrigin } from "../shared/origin.ts";

export function learn(record: Json, about: About): void {
  const mark = asObject(record.pare);
  about.id ??= asString(mark.id ?? record.composerId);
  learnOrigin(mark, about);
  about.title ??= asString(mark.title);
  about.cwd ??= asString(mark.cwd);
  about.model ??= asString(mark.model);
  about.subagent ??= mark.subagent === true || undefined;
}
