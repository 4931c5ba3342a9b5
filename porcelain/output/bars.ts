import { BLOCK_KINDS, type BlockKind } from "../../plumbing/model/block.ts";
import type { Breakdown } from "../../plumbing/model/context_tokens.ts";
import { blue, colored, cyan, gray, green, magenta, red, type Style, yellow } from "./style.ts";

interface KindLook {
  readonly label: string;
  readonly style: Style;
  /** Tells the kinds apart in one bar where there is no colour. */
  readonly glyph: string;
}

export const KIND_LOOKS: Readonly<Record<BlockKind, KindLook>> = {
  prompt: { label: "prompts", style: green, glyph: "p" },
  answer: { label: "answers", style: cyan, glyph: "a" },
  thinking: { label: "thinking", style: magenta, glyph: "t" },
  call: { label: "tool calls", style: blue, glyph: "▒" },
  result: { label: "tool results", style: yellow, glyph: "█" },
  image: { label: "images", style: red, glyph: "i" },
  injected: { label: "injected", style: gray, glyph: "░" },
};

/** A bar of one kind, padded to `width` columns, of which `whole` tokens would fill all. */
export function bar(kind: BlockKind, tokens: number, whole: number, width: number): string {
  const eighths = tokens > 0 ? Math.max(1, Math.round(8 * width * tokens / whole)) : 0;
  const text = "█".repeat(eighths >> 3) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths & 7];
  return (text && KIND_LOOKS[kind].style(text)) + " ".repeat(Math.max(0, width - text.length));
}

/** A bar split by kind, padded to `width` columns, of which `whole` tokens would fill all. */
export function stackedBar(breakdown: Breakdown, whole: number, width: number): string {
  let text = "", drawn = 0, tokens = 0;
  for (const kind of BLOCK_KINDS) {
    tokens += breakdown[kind];
    const { style, glyph } = KIND_LOOKS[kind], end = Math.min(width, Math.round(width * tokens / (whole || 1)));
    if (end > drawn) text += style((colored ? "█" : glyph).repeat(end - drawn));
    drawn = end;
  }
  return drawn === 0 && tokens > 0 ? "▏".padEnd(width) : text + " ".repeat(width - drawn);
}

/** The key to `stackedBar`, for these kinds. */
export function legend(kinds: readonly BlockKind[]): string {
  const looks = kinds.map((kind) => KIND_LOOKS[kind]);
  return looks.map(({ style, glyph, label }) => `${style(colored ? "█" : glyph)} ${label}`).join("  ");
}
