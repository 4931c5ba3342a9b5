import { fileSource, statFile } from "../jsonl/byte_source.ts";
import { serveJob } from "../second_thread.ts";
import { countShares } from "./line_counter.ts";

/** What this worker takes. It answers with the shares that it counted. */
export interface CountJob {
  readonly file: string;
  readonly size: number;
  readonly cursor: BigInt64Array;
}

serveJob(({ file, size, cursor }: CountJob) => countShares(fileSource(file, { ...statFile(file), size }), cursor));
