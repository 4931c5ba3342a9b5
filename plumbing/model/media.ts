import { wherePossible } from "../errors.ts";
import { type ImageSize, imageSize } from "../tokens/image_size.ts";
import type { Part } from "./block.ts";
import type { FaultCode } from "./fault.ts";

/** For a PDF whose page tree is compressed. */
const BYTES_PER_PAGE = 40_000;

export const PDF = "application/pdf";

/** How the formats that the APIs take begin. */
const SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8/],
  ["image/webp", /^RIFF....WEBP/s],
  [PDF, /%PDF-/],
];

/** What the bytes of an image or a PDF show. */
export interface Media {
  readonly pixels?: ImageSize;
  readonly pages?: number;
  readonly flaw?: FaultCode;
}

export function measureMedia({ mediaType, base64, document = false }: NonNullable<Part["image"]>): Media {
  const actual = mediaTypeOf(base64);
  if (!actual || document !== (actual === PDF)) return { pages: document ? 1 : undefined, flaw: "bad-media" };
  const mislabelled = actual === mediaType ? undefined : "wrong-media-type";
  if (document) return { pages: pagesOf(decoded(base64)), flaw: mislabelled };
  const pixels = imageSize(base64);
  const isCut = base64.length % 4 !== 0 || (actual === "image/png" && isCutPng(base64));
  return { pixels, flaw: isCut ? "bad-media" : mislabelled };
}

/** The type that the bytes have, if it is one that the APIs take. */
export function mediaTypeOf(base64: string): string | undefined {
  const head = decoded(base64.slice(0, 1024));
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}

/** A character for each byte, and none if it is not base64. */
function decoded(base64: string): string {
  return wherePossible(() => atob(base64)) ?? "";
}

/** A PNG's last chunk nearly always ends the file, which spares decoding the rest. */
function isCutPng(base64: string): boolean {
  return !decoded(base64.slice(-64)).includes("IEND") && !decoded(base64).includes("IEND\xaeB`\x82");
}

function pagesOf(pdf: string): number {
  return pdf.match(/\/Type\s*\/Page\b/g)?.length ?? Math.min(100, Math.ceil(pdf.length / BYTES_PER_PAGE));
}
