import { gunzipSync, zstdDecompressSync } from "node:zlib";
import type { Scratch } from "./scratch.ts";

/** A file's text, out of gzip and zstd. Throws if it is not whole. */
export function unpacked(path: string): string {
  let bytes: Uint8Array = Deno.readFileSync(path);
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) bytes = gunzipSync(bytes);
  if (bytes[0] === 0x28 && bytes[1] === 0xb5) bytes = zstdDecompressSync(bytes);
  return new TextDecoder().decode(bytes);
}

/** The files of a home that have `text`, compressed or not. */
export function filesHolding(home: Scratch, text: string): string[] {
  return home.files().filter((file) =>
    Deno.lstatSync(home.join(file)).isFile && unpacked(home.join(file)).includes(text)
  );
}
