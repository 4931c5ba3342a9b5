export const WINDOW_BYTES = 1 << 16;
/** For a search that makes no text. Reading takes a quarter less time so, but V8 is slow to make so long a string. */
export const WIDE_BYTES = 1 << 18;
/** Reading over a gap of this many bytes costs less than a second read. */
export const GAP_BYTES = 1 << 14;
/** Windows overlap by this much. It is also as much of a line as `Format.traffic` is shown. */
export const OPENING_BYTES = 1000;

/** A stretch of a file. */
export class Window {
  readonly bytes: Uint8Array = new Uint8Array(WIDE_BYTES + OPENING_BYTES);
  readonly view: DataView = new DataView(this.bytes.buffer);
  /** How many of the bytes are in use. */
  length = 0;
  #text: string | undefined;

  /** The bytes as `byteText` gives them. */
  get text(): string {
    return this.#text ??= byteText(this.bytes.subarray(0, this.length));
  }

  /** Part of `text`, without making all of it. */
  slice(from: number, to: number): string {
    return this.#text?.slice(from, to) ?? byteText(this.bytes.subarray(from, Math.min(to, this.length)));
  }

  /** Empties it, and gives the bytes to read into. */
  reset(length: number): Uint8Array {
    this.length = length;
    this.#text = undefined;
    return this.bytes.subarray(0, length);
  }
}

/**
 * Bytes as a string of one character each, so that offsets stay the same. A string's `indexOf` and regular expressions
 * search many times faster than a typed array can.
 */
export function byteText({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString("latin1");
}
