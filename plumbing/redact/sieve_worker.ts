import { SecretFinder } from "../secrets/secret_finder.ts";
import { type SieveJob, sift } from "./sieve.ts";

(self as unknown as Pick<Worker, "onmessage">).onmessage = ({ data: job }: MessageEvent<SieveJob>): void => {
  const finder = new SecretFinder(job.secrets);
  for (let at = job.paths.length - 1; at >= 0; at--) sift(job, at, finder);
};
