// deno task compile [--out FILE] [--rehearse]
// Makes the standalone binary for this machine, by default dist/standalone/pare. docs/architecture.md says more.
import { parseArgs } from "node:util";
import { dirname, resolve } from "pathe";
import { VERSION } from "../porcelain/version.ts";
import { compile } from "./release/compile.ts";
import { rehearse } from "./release/rehearse.ts";
import { TARGETS } from "./release/targets.ts";

const { values: options } = parseArgs({
  args: Deno.args,
  options: {
    out: { type: "string", default: `dist/standalone/pare${Deno.build.os === "windows" ? ".exe" : ""}` },
    rehearse: { type: "boolean", default: false },
  },
});
const output = resolve(options.out), target = Object.keys(TARGETS).find((name) => TARGETS[name] === Deno.build.target);
if (!target) {
  console.error(
    `pare has no standalone binary for ${Deno.build.target}. \`deno task build\` makes one that needs Deno.`,
  );
  Deno.exit(1);
}

const stage = Deno.makeTempDirSync({ prefix: "pare-compile-" });
try {
  Deno.mkdirSync(dirname(output), { recursive: true });
  await (options.rehearse ? rehearse : compile)(target, { version: VERSION, url: "" }, stage, output);
  console.log(output);
} catch (error) {
  console.error(`\n${output} was not made: ${error instanceof Error ? error.message : error}.`);
  console.error("The first time, `deno compile` downloads Deno's runtime from dl.deno.land, so it needs the network.");
  console.error("`deno task build` does not: it makes dist/pare, which runs on this Deno.");
  Deno.exitCode = 1;
} finally {
  Deno.removeSync(stage, { recursive: true });
}
