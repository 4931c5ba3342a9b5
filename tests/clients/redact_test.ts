import assert from "node:assert/strict";
import { BODY, KEY } from "../plumbing/secrets/made_up.ts";
import { filesHolding } from "../support/holding.ts";
import { pare, pareJson, succeeded } from "../support/run_pare.ts";
import { CLIENTS, Lab, textsOf, withClients } from "./harness/mod.ts";

for (const client of CLIENTS) {
  withClients(`${client}: a pasted key is left only where redact says, and every session resumes`, async () => {
    using lab = new Lab(client, { bindThinking: true });
    const { home } = lab, words = "with:think REASON";
    const source = await lab.record([
      `one do:bash TOOL ${words}`,
      `two with ${KEY} do:parallel do:huge PARALLEL HUGE ${words}`,
      `three do:bash TOOL ${words}`,
    ]);
    const { new_path: fork } = await pareJson(["trim", source, "--keep", "1"], lab);
    const { code, stdout } = await pare(["redact", "--yes", "--json"], { ...lab, stdin: KEY });
    const named = JSON.parse(stdout).files.filter(({ problem }) => problem).map(({ path }) => path);
    assert.deepEqual(
      filesHolding(home, BODY).map((file) => home.join(file)).filter((path) => !named.includes(path)),
      [],
    );
    assert.deepEqual(named.filter((path) => !/\.(sqlite|db)(-wal)?$/.test(path)), []);
    assert.equal(code, named.length ? 1 : 0);
    const references = new Set(Deno.readTextFileSync(fork).match(/\b\d{6}:\d+(?:[a-z]{3}|-\d+)\b/g));
    assert.ok(references.size);
    for (const reference of references) succeeded(await pare(["recall", reference], lab));
    for (const session of [source, fork]) {
      const request = await lab.resume(session);
      assert.deepEqual(request.errors, []);
      assert.ok(!request.text.includes(BODY));
      assert.match(request.text, /two with \[REDACTED\]\*+ do:parallel/);
      assert.equal(textsOf(request, "answer").filter((text) => /^Answer to/.test(text)).length, 3);
      if (session === source) assert.ok(textsOf(request, "result").length >= 5);
    }
  });
}

withClients("opencode: its database is named with the session that holds the key, and the rest is masked", async () => {
  using lab = new Lab("opencode");
  const [, id] = (await lab.record([`one with ${KEY} do:bash`])).split("#");
  const history = lab.home.write(".local/state/opencode/prompt-history.jsonl", `{"input":"${KEY}"}\n`);
  const { code, stdout } = await pare(["redact", "--yes", "--json"], { ...lab, stdin: KEY }),
    { files } = JSON.parse(stdout);
  const left = files.filter(({ problem }) => problem);
  assert.equal(code, 1);
  assert.ok(files.find(({ path }) => path === history).masked);
  assert.deepEqual(
    filesHolding(lab.home, BODY).map((file) => lab.home.join(file)),
    left.map(({ path }) => path).sort(),
  );
  for (const { problem } of left) assert.match(problem, new RegExp(`database.*opencode session delete ${id}`));
});
