import assert from "node:assert/strict";
import { VERSION } from "../../porcelain/version.ts";
import { REHEARSAL_DENO } from "../../scripts/release/rehearse.ts";
import { lacks } from "../support/lacks.ts";
import { run, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { ROOT } from "./release_server.ts";

const ignore = lacks(REHEARSAL_DENO);

function compile(args: string[], env = {}) {
  return new Deno.Command(Deno.execPath(), { args: ["run", "-A", "scripts/compile.ts", ...args], cwd: ROOT, env })
    .output();
}

Deno.test("compile makes one file that runs with no Deno on the PATH", { ignore }, async () => {
  using home = scratch();
  const program = home.join("bin/pare");
  assert.equal((await compile(["--rehearse", "--out", program])).code, 0);
  assert.equal(
    succeeded(await run(program, ["--version"], { home, env: { PATH: "/usr/bin:/bin" } })),
    `pare ${VERSION}\n`,
  );
});

Deno.test("without its runtime, compile says what it needs and leaves no file", { ignore }, async () => {
  using home = scratch();
  // Deno takes the runtime from this path in place of a download.
  const { code, stderr } = await compile(["--out", home.join("pare")], { DENORT_BIN: home.join("missing") });
  assert.deepEqual([code, home.files()], [1, []]);
  assert.match(new TextDecoder().decode(stderr), /was not made[^]*downloads Deno's runtime[^]*deno task build/);
});
