import { BLOCK_KINDS } from "../../plumbing/model/block.ts";
import { grouped } from "../../plumbing/model/text.ts";
import type { ForkRecord } from "../../plumbing/write/fork_record.ts";
import { bar, KIND_LOOKS } from "../output/bars.ts";
import { compact, percent } from "../output/numbers.ts";
import { bold, dim, terminalWidth } from "../output/style.ts";

type Measured = Pick<ForkRecord, `context_${"tokens" | "by_kind"}_${"before" | "after"}`>;

/** `Context: 212,400 → 31,900 tokens (85% less)`. */
export function contextChange({ context_tokens_before: before, context_tokens_after: after }: Measured): string {
  const change = after < before ? ` (${percent(before - after, before)} less)` : "";
  return `Context: ${grouped(before)} → ${bold(grouped(after))} tokens${change}`;
}

/** A row of two bars for each kind of block. */
export function beforeAndAfter({ context_by_kind_before: before, context_by_kind_after: after }: Measured): string[] {
  const whole = Math.max(...Object.values(before), ...Object.values(after));
  const width = Math.max(4, Math.min(28, Math.floor((terminalWidth() - 30) / 2)));
  return [
    dim(`${" ".repeat(14)}${"before".padEnd(width + 7)}after`),
    ...BLOCK_KINDS.filter((kind) => before[kind] || after[kind]).map((kind) => {
      const cells = [before[kind], after[kind]].map((tokens) =>
        `${compact(tokens).padStart(5)} ${bar(kind, tokens, whole, width)}`
      );
      return `  ${KIND_LOOKS[kind].label.padEnd(12)} ${cells.join("")}`.trimEnd();
    }),
  ];
}
