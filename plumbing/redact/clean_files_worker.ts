import { serveJob } from "../second_thread.ts";
import { SecretFinder } from "../secrets/secret_finder.ts";
import { type CleanFilesJob, isClean } from "./clean_files.ts";

serveJob((job: CleanFilesJob) => {
  const finder = new SecretFinder(job.secrets);
  for (let at = job.paths.length - 1; at >= 0; at--) isClean(job, at, finder);
});
