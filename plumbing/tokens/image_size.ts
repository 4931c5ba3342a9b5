import { imageSize as measure } from "image-size";

export interface ImageSize {
  readonly width: number;
  readonly height: number;
}

/** A JPEG's size can lie behind its metadata. Other formats have it in their first bytes. */
const HEAD_CHARACTERS = [1024, 1 << 18];

/** The size in pixels of a base64 image, or undefined if it cannot be read. */
export function imageSize(base64: string): ImageSize | undefined {
  for (const length of HEAD_CHARACTERS) {
    try {
      const { width, height } = measure(Uint8Array.fromBase64(base64.slice(0, length)));
      return { width, height };
    } catch { /* not within these bytes */ }
  }
}

/** Providers scale a larger image down to these. */
export interface ImageLimits {
  readonly side: number;
  readonly tokens: number;
}

const USUAL_IMAGES: ImageLimits = { side: 1568, tokens: 1600 };

/** A page is sent as text and as a picture, which makes 1,500 to 3,000 tokens. */
const TOKENS_PER_PAGE = 2250;

/** Providers charge a token for each 750 pixels. */
export function imageTokens({ width, height }: ImageSize, limits: ImageLimits): number {
  const scale = Math.min(1, limits.side / Math.max(width, height));
  return Math.max(1, Math.min(limits.tokens, Math.round(width * height * scale * scale / 750)));
}

/** What an image or a PDF costs with most models. */
export function mediaTokens({ pixels, pages }: { pixels?: ImageSize; pages?: number } = {}): number {
  if (pages) return pages * TOKENS_PER_PAGE;
  return pixels ? imageTokens(pixels, USUAL_IMAGES) : USUAL_IMAGES.tokens;
}
