import assert from "node:assert/strict";
import { STATE } from "../../plumbing/storage/setup.ts";
import { ALL_DIALECTS, claude } from "../../support/dialects/mod.ts";
import { referencesIn } from "../../support/forks.ts";
import { forkText } from "../../support/inspect.ts";
import { pare, pareJson, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, listing, readRecords, workingStory } from "../../support/story.ts";

for (const dialect of ALL_DIALECTS) {
  Deno.test(`${dialect.label ?? dialect.name}: a file as people save it is trimmed like a clean one`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(5)), records = readRecords(path);
    const result = async () => {
      const { new_path, requested, context_tokens_before, context_tokens_after } = await pareJson(["trim", path], {
        home,
      });
      return [requested, context_tokens_before, context_tokens_after, referencesIn(Deno.readTextFileSync(new_path))];
    };
    const clean = await result();
    const reversed = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    const respaced = records.map((record) => JSON.stringify(record, reversed, 1).replaceAll("\n", ""));
    Deno.writeTextFileSync(path, `\ufeff${respaced.join("\r\n\r\n")}`);
    assert.deepEqual(await result(), clean);
  });

  Deno.test(`${dialect.label ?? dialect.name}: recall prints the call and its result, whatever becomes of the source, or says that all is gone`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, workingStory(5));
    const [ref] = referencesIn(Deno.readTextFileSync((await pareJson(["trim", path], { home })).new_path));
    const printed = succeeded(await pare(["recall", ref], { home }));
    assert(printed.includes("make check0") && printed.includes(listing("checkRows0")));
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replaceAll("checkRows0", "otherRows0"));
    assert.equal(succeeded(await pare(["recall", ref], { home })), printed);
    Deno.removeSync(path);
    Deno.removeSync(home.join(STATE), { recursive: true });
    const { code, stderr } = await pare(["recall", ref], { home });
    assert.deepEqual([code, /source of .* is gone/.test(stderr)], [1, true]);
  });

  // An export is not listed, so it is not found by its id.
  if (dialect.file) continue;

  Deno.test(`${dialect.label ?? dialect.name}: trim and its --explain pipeline write the same fork`, async () => {
    using home = scratch();
    const { id } = install(home, dialect, workingStory(6), { cwd: home.mkdir("it's a $project") });
    for (const flags of [[], ["--keep", "4", "--no-index"], ["--budget", "6k"]]) {
      const args = ["trim", id.slice(3, 13).toUpperCase(), ...flags],
        pipeline = succeeded(await pare([...args, "--explain"], { home }));
      assert.equal(
        forkText(JSON.parse(succeeded(await shell(pipeline, { home })))),
        forkText(await pareJson(args, { home })),
      );
    }
  });
}

Deno.test("many references at once, near and far, and a name, come back in their order", async () => {
  using home = scratch();
  const { new_path } = await pareJson(["trim", install(home, claude, workingStory(60)).id], { home });
  const fork = Deno.readTextFileSync(new_path), refs = referencesIn(fork);
  const ofCheck = (n: number) => `${refs[0].slice(0, 7)}${fork.match(`(\\d+[a-z]{3}) \\$ make check${n}\\b`)![1]}`;
  const far = [ofCheck(50), ofCheck(1)];
  for (const wanted of [far, [...far, refs[0].replace(/:.*/, ":checkRows7")]]) {
    const results = (await pareJson(["recall", ...wanted], { home })).map(({ blocks }) => blocks[1].text);
    assert.deepEqual(
      results,
      ["checkRows50", "checkRows1", "checkRows7"].slice(0, wanted.length).map((name) => listing(name)),
    );
  }
});

Deno.test("a person sees the bars, what was kept and how to resume, and a dry run writes nothing", async () => {
  using home = scratch();
  const { id } = install(home, claude, workingStory(6)), files = home.files();
  const preview = await pareJson(["trim", id, "--dry-run"], { home });
  assert.deepEqual([preview.saved, preview.resume_command, home.files()], [
    false,
    `claude --resume ${preview.new_session_id}`,
    files,
  ]);
  const shown = succeeded(await pare(["trim", id], { home }));
  assert.match(shown, /tool results .*█[^]*Kept +6 prompts, 6 answers[^]*source is unchanged[^]*claude --resume/);
});

Deno.test("a trim of a fresh trim says that there is nothing to do", async () => {
  using home = scratch();
  const first = await pareJson(["trim", install(home, claude, workingStory(6)).id], { home });
  const second = await pareJson(["trim", first.new_session_id], { home });
  assert.deepEqual([second.saved, second.new_path, second.context_tokens_after], [
    false,
    null,
    first.context_tokens_after,
  ]);
});

Deno.test("a torn line is reported and does not stop the job", async () => {
  using home = scratch();
  const { path } = install(home, claude, workingStory(4));
  Deno.writeTextFileSync(path, '{"type":"assist', { append: true });
  const { saved, warnings } = await pareJson(["trim", path], { home });
  assert.deepEqual([saved, /torn or unreadable/.test(warnings[0])], [true, true]);
});
