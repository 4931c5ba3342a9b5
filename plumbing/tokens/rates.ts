import type { ImageLimits } from "./image_size.ts";

/** Turns cl100k tokens into what a model's API reports. */
export interface Rates {
  readonly factor: number;
  /** The framing of a call and its result. */
  readonly perStep: number;
  /** For a model that takes larger images than most. */
  readonly images?: ImageLimits;
}

const GPT: Rates = { factor: 1.01, perStep: 14 };
const OLDER_SONNET: Rates = { factor: 1.15, perStep: 80 };
const OLDER_CLAUDE: Rates = { factor: 1.22, perStep: 100 };
const NEWER_CLAUDE: Rates = { factor: 1.68, perStep: 120, images: { side: 2576, tokens: 4784 } };

export function isClaude(model: string): boolean {
  return /claude|opus|sonnet|haiku/i.test(model);
}

/** Fitted on the growth between consecutive requests. Claude's tokenizer changed with 4.7. */
export function ratesOf(model = ""): Rates {
  if (!isClaude(model)) return GPT;
  const [, major = "9", minor = "0"] = /(\d)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  if (Number(major) * 10 + Number(minor) >= 47) return NEWER_CLAUDE;
  return /sonnet/i.test(model) ? OLDER_SONNET : OLDER_CLAUDE;
}

/** Thinking whose text is withheld still costs this much for each character of its signature. */
export const TOKENS_PER_SIGNATURE_CHARACTER = 0.28;

/** What OpenAI's encrypted text costs. It is base64 with some 650 bytes of framing, and a token takes about four bytes. */
export function sealedTokens(base64: string): number {
  return Math.max(0, Math.round((base64.length * 0.75 - 650) / 4));
}
