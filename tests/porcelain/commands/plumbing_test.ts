import assert from "node:assert/strict";
import { CLAUDE_DAMAGE, installDamaged } from "../../support/claude_damage.ts";
import { claude } from "../../support/dialects/mod.ts";
import { forkText } from "../../support/inspect.ts";
import { pare, pareJson, pareRecords, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";

Deno.test("bad input gets one clear error and exit 1, and leaves no file", async () => {
  using home = scratch();
  const { id, path } = install(home, claude, workingStory(3), { id: "aaaa1111-0000-4000-8000-000000000001" });
  install(home, claude, workingStory(1), { id: "aaaa2222-0000-4000-8000-000000000002" });
  const [turn] = await pareRecords(["ls-turns", id], { home });
  const cases: [string[], RegExp, (string | object[])?][] = [
    [["trim", "./missing.jsonl"], /cannot read .*missing.jsonl: no such file/],
    [["trim", home.write("empty.jsonl", "\n")], /is empty/],
    [["trim", home.write("other.jsonl", '{"name":"x"}\n')], /not a session in any known format/],
    [["trim", home.path], /is a folder/],
    [["trim", "ffff"], /no session matches/],
    [["trim", "aaaa"], /ambiguous[^]*aaaa1111|aaaa2222/],
    [["trim", id, "--budget", "lots"], /--budget: "lots" is not a number/],
    [["trim", id, "--budget", "10"], /floor of \d+/],
    [["trim", id, "--kep", "1"], /did you mean --keep/],
    [["trmi"], /did you mean `trim`/],
    [["cat-msg", id, "99"], /out of range/],
    [["recall", "nonsense"], /not a reference/],
    [["pair-closure"], /stdin, line 2: not JSON/, `${JSON.stringify(turn)}\n{"index":\n`],
    [["pair-closure", id], /line 1: `index` must be a whole number/, [{ index: -1 }]],
    [["pair-closure", id], /unknown op "shred"/, [{ index: 1, op: "shred" }]],
    [["pair-closure", id], /cannot stub @0/, [{ index: 0, op: "stub" }]],
    [["pair-closure"], /no `path`/, "3\n"],
    [["write-fork"], /plan is empty/, ""],
    [["write-fork"], /lacks the pair-closure stage/, [turn]],
    [
      ["write-fork", "--id", "../x"],
      /not a UUID/,
      await pareRecords(["relink"], { home, stdin: await pareRecords(["pair-closure", path, "0"], { home }) }),
    ],
  ];
  const files = home.files();
  for (const [args, pattern, stdin] of cases) {
    const { code, stdout, stderr } = await pare(args, { home, stdin });
    assert.deepEqual([code, stdout], [1, ""], args.join(" "));
    assert.match(stderr, pattern);
  }
  assert.deepEqual(home.files(), files);
});

Deno.test("an index means the same message in every command", async () => {
  using home = scratch();
  const { id, path } = install(home, claude, workingStory(2)), lines = Deno.readTextFileSync(path).split("\n");
  const [, turn] = await pareRecords(["ls-turns", id], { home }),
    messages = await pareRecords(["cat-msg"], { home, stdin: [turn] });
  assert.deepEqual(messages.map(({ index }) => index), turn.indices);
  for (const field of ["tokens", "context_tokens"]) {
    assert.equal(messages.reduce((sum, message) => sum + message[field], 0), turn[field]);
  }
  const block = (await pareRecords(["ls-blocks", id], { home })).find(({ kind, turn }) =>
    kind === "result" && turn === 1
  );
  assert.deepEqual([block.tool, block.target], ["Read", "src/part1.ts"]);
  assert.equal(
    succeeded(await pare(["cat-msg", id, String(block.index), "--raw"], { home })),
    `${lines[block.index]}\n`,
  );
});

Deno.test("a stub made in a pipeline keeps its opening, under the id that was asked for", async () => {
  using home = scratch();
  const { id } = install(home, claude, workingStory(2)), wanted = crypto.randomUUID();
  const stubs = (await pareRecords(["ls-blocks", id], { home })).filter(({ tool, kind }) =>
    tool === "Read" && kind === "result"
  );
  const stdin = stubs.map((block) => ({ ...block, op: "stub", keep: 14 }));
  succeeded(await shell(`pare pair-closure | pare relink | pare write-fork --id ${wanted}`, { home, stdin }));
  const [{ text }] = await pareRecords(["cat-msg", wanted, "3"], { home });
  assert.match(text, /^1\tconst total0\n\[pare removed \d+ more characters: `pare recall \S+`\]$/);
});

Deno.test("fsck names the damage and exits 1, and repair and its pipeline mend it alike", async () => {
  using home = scratch();
  const shape = "a call without a result",
    path = installDamaged(home, shape),
    found = await pare(["fsck", path, "--json"], { home });
  assert.deepEqual([found.code, JSON.parse(found.stdout).map(({ code, index }) => [code, index])], [1, [[
    CLAUDE_DAMAGE[shape].code,
    1,
  ]]]);
  assert.match(
    (await pare(["fsck", path], { home })).stdout,
    /@1 \(line 2\): .*\n.*Effect: .*\n.*Remedy: [^]*pare repair/,
  );
  const repaired = await pareJson(["repair", path], { home }),
    pipeline = succeeded(await pare(["repair", path, "--explain"], { home }));
  assert.equal(forkText(JSON.parse(succeeded(await shell(pipeline, { home })))), forkText(repaired));
  assert.deepEqual(await pareJson(["fsck", repaired.new_path], { home }), []);
  assert.equal((await pareJson(["repair", repaired.new_path], { home })).saved, false);
});

Deno.test("every command has help with an example", async () => {
  const names = succeeded(await pare(["help", "--all"])).match(/(?<=^ {2})(?!pare)[a-z-]+/gm)!;
  assert(names.length > 25);
  for (const name of names) {
    assert.match(succeeded(await pare([name, "--help"])), new RegExp(`Usage: pare ${name}[^]*Examples\\n.*pare`));
  }
});
