import { grouped } from "../../../plumbing/model/text.ts";
import { counted, percent } from "../../output/numbers.ts";
import { bold, dim, green } from "../../output/style.ts";
import { spread } from "../frame/layout.ts";
import type { Figures } from "./figures.ts";
import type { Gauge } from "./gauge.ts";

/** `Turns 24 → 21   Tokens 212,400 → 31,900 (85% less)`, with `~` before a figure that is still an estimate. */
export function sizeLine({ before, after, isExact, marks }: Gauge, mode: string, columns: number): string {
  const change = (label: string, key: keyof Figures): string => {
    const isSame = after[key] === before[key] && !marks.count;
    return `${dim(label)} ${grouped(before[key])}${
      isSame ? "" : ` → ${isExact ? "" : "~"}${bold(grouped(after[key]))}`
    }`;
  };
  const saved = before.tokens - after.tokens, less = saved > 0 ? green(` (${percent(saved, before.tokens)} less)`) : "";
  const remark = mode || (marks.count ? counted(marks.count, "mark") : "");
  return spread(` ${change("Turns", "turns")}   ${change("Tokens", "tokens")}${less}`, `${remark} `, columns);
}
