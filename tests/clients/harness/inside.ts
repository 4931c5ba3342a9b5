// The first process of the namespace: reads a job on stdin, runs it against the mock, and prints the conversation.
import { DRIVERS } from "./drivers/drivers.ts";
import { runScript } from "./drivers/run_script.ts";
import { serveModels } from "./mocks/serve_models.ts";
import type { Job } from "./types.ts";

const SECONDS_FOR_A_PROMPT = 240;

if (Deno.networkInterfaces().some(({ name }) => name !== "lo")) throw new Error("a client must not have a network");
const job: Job = await new Response(Deno.stdin.readable).json();
const { url, requests } = serveModels(job);
const timeout = new Promise((_, reject) =>
  setTimeout(reject, (job.prompts.length + 1) * SECONDS_FOR_A_PROMPT * 1000, new Error("the client timed out"))
);
const driver = DRIVERS[job.client];
const work = job.script === undefined ? driver.converse(job, url) : runScript(job, driver.launch!(job, url));
const ending = await Promise.race([work, timeout])
  .catch((error) => ({ failure: error.message }));
await new Response(JSON.stringify({ ...ending, requests })).body!.pipeTo(Deno.stdout.writable);
Deno.exit(0);
