// deno task demo
// Trims the sample session in a scratch home, shows what the agent would read, and recalls one folded step.
import { dirname, join } from "pathe";
import { ROOT } from "./source_files.ts";

const ID = "5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0";
const PARE = join(ROOT, Deno.build.os === "windows" ? "dist/pare.cmd" : "dist/pare");
const home = Deno.makeTempDirSync({ prefix: "pare-demo-" });
const sample = join(home, `.claude/projects/-home-user-shop/${ID}.jsonl`);
Deno.mkdirSync(dirname(sample), { recursive: true });
Deno.copyFileSync(join(ROOT, "testdata/sample.jsonl"), sample);

function pare(args: string[], stdout: "inherit" | "piped"): Deno.CommandOutput {
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) => /^(NO_COLOR|PATH|SystemRoot)$/i.test(name));
  const env = { ...Object.fromEntries(kept), HOME: home };
  const output = new Deno.Command(PARE, { args, env, clearEnv: true, stdout, stderr: "inherit" })
    .outputSync();
  if (!output.success) Deno.exit(1);
  return output;
}

function show(...args: string[]): void {
  console.log(`\n$ pare ${args.join(" ")}`);
  pare(args, "inherit");
}

show("trim", ID.slice(0, 8));

const fork = [...Deno.readDirSync(dirname(sample))].find(({ name }) => !name.startsWith(ID))!;
const records = new TextDecoder().decode(pare(["cat-msg", join(dirname(sample), fork.name)], "piped").stdout);
const texts = records.trim().split("\n").map((line): string => JSON.parse(line).text);
const note = texts.find((text) => text.startsWith("<pare-note>"))!;
console.log(`\nIn the fork, the first turn's tool calls have become this log:\n\n${note}`);

show("recall", /\d{6}:\w+/.exec(note)![0]);
console.log(`\nThe sample and its fork are in ${home}. To go on: HOME=${home} dist/pare list`);
