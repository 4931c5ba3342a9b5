import { fileSource, statFile } from "../jsonl/byte_source.ts";
import { countShares, type Share } from "./count_shares.ts";

/** The one message that this worker takes. It answers with the shares that it counted, or null if it failed. */
export interface CountJob {
  readonly file: string;
  readonly size: number;
  readonly cursor: BigInt64Array;
}

const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

scope.onmessage = ({ data }: MessageEvent<CountJob>): void => {
  scope.postMessage(count(data));
  close();
};

function count({ file, size, cursor }: CountJob): Share[] | null {
  try {
    return countShares(fileSource(file, { ...statFile(file), size }), cursor);
  } catch {
    // Errors lose their type between threads. The main thread will count again, and meet this one itself.
    return null;
  }
}
