import { serveJob } from "../second_thread.ts";
import { CleanFiles, type CleanFilesJob } from "./clean_files.ts";

serveJob((job: CleanFilesJob) => {
  const files = new CleanFiles(job);
  for (let at = job.paths.length - 1; at >= 0; at--) files.verdictOf(at);
});
