import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { setUp, setup } from "./compaction.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";

const LOADER = ".config/opencode/plugins/pare.js";
const WINDOW = 100_000;
/** The mock reports a full window, and so the client compacts before its next request. */
const FULL = "with:usage=99000";

const calling = (...calls) => `do:call=${Buffer.from(JSON.stringify(calls)).toString("base64url")}`;
const recalling = (...inputs) => calling(...inputs.map((input) => ({ name: "pare_recall", input })));
const textOf = ({ items }) => items.map(({ text }) => text).join("\n");
const count = (request, words: string) => textOf(request).split(words).length - 1;
const logsOf = (request) => textsOf(request, "result").filter((text) => text.startsWith("<pare-note>"));
const withoutIds = (text: string) => text.replace(/\/tmp\/pare-test-\w+/g, "");

async function converse(lab: Lab, prompts: string[], session?: string) {
  const run = await lab.converse(prompts, session);
  assert.deepEqual([run.failure, run.requests.flatMap(({ errors }) => errors)], [undefined, []]);
  return { ...run, last: run.requests.at(-1)! };
}

for (const client of ["opencode", "opencode1"] as const) {
  withClients(`${client}: setup installs, checks and removes, and spares a file that is not pare's`, async () => {
    using lab = new Lab(client);
    const state = async (words: string) => {
      const { output, requests } = await setup(lab, `${words} --json 2>/dev/null`);
      assert.deepEqual(requests, []);
      return JSON.parse(output!).map(({ state, message }) => `${state}: ${message}`).join();
    };
    assert.match(await state("--yes"), /^working/);
    Deno.removeSync(lab.home.join(LOADER));
    assert.match(await state("--status"), /^failed: .*pare.js is gone/);
    assert.match(await state("--yes"), /^working/);
    assert.match(await state("--remove --yes"), /^absent/);
    assert.deepEqual(lab.home.files().filter((name) => /state\/pare|plugins|\.db$/.test(name)), []);

    lab.home.write(LOADER, "// mine");
    assert.match(await state("--yes"), /^failed: .*pare did not write it/);
    assert.equal(lab.home.read(LOADER), "// mine");
  });

  withClients(`${client}: each compaction is its own summary and the record, and loses nothing`, async (t) => {
    const first = ["FIRST-PROMPT with:think with:steps=12", `two ${FULL}`, "three"];
    using lab = new Lab(client, { contextWindow: WINDOW });
    await setUp(lab);
    const one = await converse(lab, first);

    await t.step("the summary, the prompt and the answer are there once, and tool output only in results", () => {
      const words = ["MOCK SUMMARY", "FIRST-PROMPT with", "Answer to FIRST-PROMPT"];
      assert.deepEqual(words.map((text) => count(one.last, text)), [1, 1, 1]);
      assert.match(textsOf(one.last, "call")[0], /^pare_recall /);
      const record = one.last.items.slice(0, one.last.items.findIndex(({ text }) => text.includes("MOCK SUMMARY")));
      assert.deepEqual(record.filter(({ kind, text }) => kind !== "result" && /step \d+, line \d/.test(text)), []);
    });

    await t.step("the request without pare has nothing more", async () => {
      const { requests } = await lab.shell(`mv ~/${LOADER} ~/loader`).then(() => converse(lab, ["four"], one.path));
      await lab.shell(`mv ~/loader ~/${LOADER}`);
      const { last } = await converse(lab, ["five"], one.path), ours = withoutIds(textOf(last));
      assert.equal(logsOf(requests[0]).length, 0);
      assert.deepEqual(requests[0].items.filter(({ text }) => !ours.includes(withoutIds(text))), []);
      // Another process has worked the record out again.
      assert.deepEqual(last.items.slice(0, one.last.items.length - 1), one.last.items.slice(0, -1));
    });

    await t.step("after a second round nothing has piled up, and the first step can be recalled", async () => {
      const range = /"ref":"(.*?)"/.exec(textsOf(one.last, "call")[0])![1];
      const asked = recalling({ find: "step 1, line 222" }, { ref: range, find: "step 2, line 333" });
      const { last, requests } = await converse(
        lab,
        ["six with:steps=12", `seven ${FULL}`, `eight ${asked}`],
        one.path,
      );
      const words = ["MOCK SUMMARY", "FIRST-PROMPT with", "Answer to FIRST-PROMPT", "six with"];
      assert.deepEqual(words.map((text) => count(last, text)), [1, 1, 1, 1]);
      const [found, inRange] = textsOf(last, "result").slice(-2);
      assert.match(found, /output of step 1, line 222 /);
      assert.match(inRange, /output of step 2, line 333 /);
      if (client === "opencode1") return;
      const at = requests.findIndex(({ summarises }) => summarises), before = requests[at - 1].items;
      assert.deepEqual(requests[at].items.slice(0, before.length), before, "the summariser reads no cache");
    });

    await t.step("with a mistake in pare's settings the work goes on, and --status names it", async () => {
      lab.home.write("project/.pare.jsonc", '{"compact": {"shore": 0.2}}');
      const { last } = await converse(lab, ["nine"], one.path);
      assert.deepEqual([count(last, "MOCK SUMMARY"), logsOf(last).length], [1, 0]);
      assert.match((await setup(lab, "--status")).output!, /would fail here: .*\.pare\.jsonc.*shore/);
    });
  });
}
