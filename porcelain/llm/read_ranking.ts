import { PareError } from "../../plumbing/errors.ts";
import { asObject, asString, parseObject } from "../../plumbing/jsonl/json.ts";

/**
 * The model's reasons by id, in its order. Only `ids` count, each once. Throws when the answer ranks none of them.
 * Small models wrap their JSON in prose, a fence or reasoning, drop its outer object and quote numbers; all are read.
 */
export function readRanking(answer: string, ids: readonly number[]): Map<number, string> {
  const reasons = new Map<number, string>();
  for (const item of itemsOf(answer.split("</think>").at(-1)!)) {
    const { id: given = item, reason } = asObject(item);
    const id = ids.find((id) => id === given || `${id}` === given);
    if (id !== undefined && !reasons.has(id)) reasons.set(id, asString(reason) ?? "");
  }
  if (!reasons.size) throw new PareError("llm", "the model's answer is not a ranking of the shortlist");
  return reasons;
}

function itemsOf(text: string): unknown[] {
  const between = (open: string, close: string): string => text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  const object = parseObject(between("{", "}")) ?? parseObject(`{"ranking":${between("[", "]")}}`) ?? {};
  return [object.ranking, ...Object.values(object)].find(Array.isArray) ?? [object];
}
