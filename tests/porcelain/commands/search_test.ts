import assert from "node:assert/strict";
import { claude, DIALECTS } from "../../support/dialects/mod.ts";
import { pare, pareJson, pareRecords, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, compaction, install, listing, turn } from "../../support/story.ts";

const titles = async (home: Scratch, ...args: string[]) =>
  (await pareJson(["search", ...args], { home })).map(({ title }: { title: string }) => title);

Deno.test("titles with every word come first, then prompts, then answers, and similar titles only if nothing else does", async () => {
  using home = scratch();
  install(home, claude, [turn("The BUG in Login", "Fixed.")]);
  install(home, claude, [turn("Tidy up", "Done."), turn("Now the login bug", "Fixed.")]);
  install(home, claude, [turn("log-in bug", "Fixed.")]);
  install(home, claude, [turn("Write the changelog", "There is a login bug.")]);
  assert.deepEqual(await titles(home, "login", "bug"), ["The BUG in Login", "Tidy up", "Write the changelog"]);
  assert.deepEqual(await titles(home, "changlog"), ["Write the changelog"]);
  assert.deepEqual(await titles(home, "login bug", "--limit", "1"), ["The BUG in Login"]);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: a content match has the message's index and a snippet`, async () => {
    using home = scratch();
    const output = `${listing("before", 3000)}\nerror: Socket "hung" up\n${listing("after")}`;
    const { path } = install(home, dialect, [turn("Fix it", "Done.", [bash('grep "a b" log', output)])]);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replaceAll("\n", "\r\n \r\n"));
    const messages = await pareRecords(["cat-msg", path], { home });
    for (const query of ['socket "HUNG"', '"a b"']) {
      const [{ matches }] = await pareJson(["search", "--content", query], { home });
      const holding = messages.filter(({ text }) => text.toLowerCase().includes(query.toLowerCase()));
      assert.deepEqual(
        matches.filter(({ exact }: { exact: boolean }) => exact).map(({ index }: { index: number }) => index),
        holding.map(({ index }) => index),
      );
    }
    assert.match(
      succeeded(await pare(["search", "--content", "hung"], { home })),
      /@\d+ +Tool output: ….* error: Socket "hung" up 1 const/,
    );
  });
}

Deno.test("content matches in any case and script, however JSON escapes it", async () => {
  const text = "Größe İstanbul ΟΔΟΣ Привет 漢字 🙂 cafe\u0301 C:\\temp\\new a/b <tag>";
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  using home = scratch();
  const [, { path }] = [1, 2].map(() => install(home, claude, [turn("Hello", text)]));
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/[^\n -~]|[<>G]/g, escape).replace("a/b", "a\\/b"));
  const queries = [
    "GRÖSSE",
    "größe",
    "istanbul",
    "οδος",
    "пРИВЕТ",
    "漢字",
    "🙂",
    "CAFÉ",
    "c:\\temp\\new",
    "a/b",
    "<tag>",
  ];
  const found = await Promise.all(
    queries.map(async (query) => [query, (await titles(home, "--content", query)).length]),
  );
  assert.deepEqual(found, queries.map((query) => [query, 2]));
});

Deno.test("escapes, field names and ids are not content", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("Hello", "one\nice\ttwo")]);
  for (const query of ["nice", "\\n", "parentUuid", id]) assert.deepEqual(await titles(home, "--content", query), []);
});

Deno.test("words that stand together rank above scattered ones", async () => {
  using home = scratch();
  install(home, claude, [turn("together", "a race condition")]);
  install(home, claude, [turn("apart", "the condition of the race"), turn("again", "race, on one condition")]);
  install(home, claude, [turn("half", "a race")]);
  assert.deepEqual(await titles(home, "--content", "race condition"), ["together", "apart"]);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: what was discussed most comes first, and tool output last and only with --content`, async () => {
    using home = scratch();
    install(home, dialect, [
      turn("designed", "Use SSH."),
      turn("The transport?", "An ssh transport."),
      turn("ssh?", "Yes."),
    ]);
    install(home, dialect, [turn("mentioned", "The transport is HTTP."), turn("Why?", "No ssh keys.")]);
    install(home, dialect, [turn("inside a word", "A crosshair for the transport.")]);
    install(home, dialect, [turn("SSH transport", "Done.")]);
    install(home, dialect, [turn("printed", "Done.", Array(30).fill(bash("make", "ssh transport ".repeat(9))))]);
    const spoken = ["SSH transport", "designed", "mentioned", "inside a word"];
    assert.deepEqual(await titles(home, "ssh", "transport"), spoken);
    assert.deepEqual(await titles(home, "transport with ssh"), spoken);
    assert.deepEqual(await titles(home, "ssh transport", "--content"), [...spoken, "printed"]);
  });

  Deno.test(`${dialect.name}: a match says who spoke, and read --at starts at it`, async () => {
    using home = scratch();
    const story = [turn("Early", "Fine."), turn("Why a zebra?", "The zebra is a test.", [bash("ls", "zebra.txt")])];
    const { id } = install(home, dialect, story);
    const [{ matches }] = await pareJson(["search", "zebra", "--content"], { home });
    assert.deepEqual(matches.map(({ role, kind }) => `${role} ${kind}`), [
      "user prompt",
      "tool result",
      "assistant answer",
    ]);
    assert.match(
      succeeded(await pare(["search", "zebra"], { home })),
      /@\d+ +You: Why a zebra\?\n +@\d+ +[\w ]+: The zebra/,
    );
    for (const [at, start] of [/You.*\n +Why a zebra/, /Tool output.*\n[^]*zebra\.txt/, /.*\n +The zebra/].entries()) {
      const text = succeeded(await pare(["read", id, "--at", `@${matches[at].index}`], { home }));
      assert.match(text, new RegExp(`from @\\d+ on\\n\\n${start.source}`));
      assert.doesNotMatch(text, /Fine/);
    }
    assert.match((await pare(["read", id, "--at", "999"], { home })).stderr, /@999 is out of range/);
  });
}

Deno.test("read --at shows a match on a branch that was left, and says so", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("One", "Yes."), turn("Zebra?", "No."), turn("Three", "Yes.")], {
    change: (records) => void (records[4].parentUuid = records[1].uuid),
  });
  const [{ matches: [{ index }] }] = await pareJson(["search", "zebra"], { home });
  assert.match(
    succeeded(await pare(["read", id, "--at", `${index}`], { home })),
    /You, on a branch that was left.*\n +Zebra/,
  );
});

Deno.test("a branch that only lines of thinking have is found, and so is an answer on such a line", async () => {
  using home = scratch();
  const thinking = { type: "thinking", thinking: "Hm.", signature: "QUJD".repeat(500) };
  const line = (gitBranch: string, ...more: object[]) => {
    const message = { role: "assistant", content: [thinking, ...more] };
    return { type: "assistant", uuid: crypto.randomUUID(), message, gitBranch };
  };
  const added = [line("main"), line("quokka"), line("quokka"), line("quokka", { type: "text", text: "A wombat." })];
  install(home, claude, [turn("Hello", "Hi.")], { change: (records) => [...records, ...added.slice(0, 3)] });
  install(home, claude, [turn("Again", "Hi.")], { change: (records) => [...records, ...added] });
  assert.deepEqual((await titles(home, "quokka")).sort(), ["Again", "Hello"]);
  assert.deepEqual(await titles(home, "wombat"), ["Again"]);
});

Deno.test("an empty query is a usage error", async () => {
  const { code, stderr } = await pare(["search", " "]);
  assert.deepEqual([code, stderr.split("\n")[0]], [1, "pare: the query is empty"]);
});

Deno.test("a file that fails only when it is read spoils no search", async () => {
  using home = scratch();
  install(home, claude, [turn("Hello", "Hi.")]);
  const name = `.codex/sessions/rollout-2026-06-01T09-00-00-${crypto.randomUUID()}.jsonl.zst`;
  home.write(name, new Uint8Array([0x28, 0xb5, 0x2f, 0xfd, ...Array(50).fill(0xff)]));
  for (const args of [["hello"], ["hello", "--content"]]) {
    assert.deepEqual(await titles(home, ...args), ["Hello"]);
    assert.match((await pare(["search", ...args], { home })).stderr, /left out 1 file/);
  }
});

Deno.test("a lineage has one row, and a source shows if only it has the words", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, [turn("Fix the login", "Fixed."), turn("Try the detour", "No good.")]);
  const fork = (await pareJson(["delete", path, "--turn", "1"], { home })).new_session_id;
  const found = async (...args: string[]) =>
    succeeded(await pare(["search", ...args], { home })).match(/(?<=^\S )[\da-f]{8}/gm)!.sort();
  const [source, end] = [id, fork].map((one) => one.slice(0, 8));
  assert.deepEqual([await found("login"), await found("detour")], [[end], [source]]);
  assert.deepEqual(await found("login", "--all"), [source, end].sort());
  assert.equal((await titles(home, "login")).length, 2);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: the note that a cut left is found as the user's words`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [turn("Speed it up", "Ok."), turn("Try it", "Slow."), turn("Next", "Ok.")]);
    await pareJson(["delete", path, "--turn", "1", "--note", "Caching does not help"], { home });
    assert.match(succeeded(await pare(["search", "caching"], { home })), /@\d+ +You: Caching does not help\n/);
    assert.deepEqual(await titles(home, "removed", "messages"), []);
  });
}

Deno.test("words in double quotes must stand together, also over a line break", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("Speed it up", "It reads one byte\nat a **time**.")]);
  install(home, claude, [turn("One time I lost a byte", "At a guess, the cable.")]);
  for (const query of ['"one byte at a time"', "speed “One Byte”"]) {
    assert.deepEqual((await pareJson(["search", query], { home })).map(({ session_id }) => session_id), [id]);
  }
  assert.deepEqual(await pareJson(["search", '"byte one" time'], { home }), []);
});

Deno.test("a question finds its topic, and where no session has every word the rarer ones count most", async () => {
  using home = scratch();
  const { id } = install(home, claude, [turn("Set up CI", "Each Rust component is pinned in the toolchain file.")]);
  for (const n of [1, 2, 3]) install(home, claude, [turn(`Task ${n}`, "The build of these components works.")]);
  const best = async (query: string) => {
    const [{ session_id, missing_words }] = await pareJson(["search", query], { home });
    return [session_id, missing_words];
  };
  assert.deepEqual(await best("what did we decide about the rust toolchain?"), [id, []]);
  assert.deepEqual(await best("what did we decide about rust components"), [id, []]);
  assert.deepEqual(await best("toolchain components build"), [id, ["build"]]);
  const { stdout, stderr } = await pare(["search", "toolchain components build"], { home });
  assert.match(stderr + stdout, /no session has every word[^]*lacks: build/);
  assert.deepEqual(await pareJson(["search", "toolchain zebra giraffe"], { home }), []);
});

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: a summary, which read shows, is found`, async () => {
    using home = scratch();
    install(home, dialect, [turn("Go", "Gone."), compaction("We chose the quokka layout."), turn("On", "Done.")]);
    assert.match((await pareJson(["search", "quokka"], { home }))[0].matches[0].snippet, /quokka layout/);
  });
}

Deno.test("a word that stands only inside others comes last, however often", async () => {
  using home = scratch();
  install(home, claude, [turn("Untrusted input", "It is trusted, or untrusted. ".repeat(9))]);
  install(home, claude, [turn("Set up CI", "It builds the Rust parts.")]);
  assert.deepEqual(await titles(home, "rust"), ["Set up CI", "Untrusted input"]);
});

Deno.test("the words before and after a large image in a prompt are found", async () => {
  using home = scratch();
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "QUJD".repeat(90_000) } };
  const content = [{ type: "text", text: "before" }, image, { type: "text", text: "between" }, image, {
    type: "text",
    text: "behind",
  }];
  install(home, claude, [turn("Look", "Seen."), turn("x", "Seen.")], {
    change: (all) => void (all[2].message.content = content),
  });
  for (const word of ["before", "between", "behind"]) {
    const [{ matches }] = await pareJson(["search", word], { home });
    assert.deepEqual(matches.map(({ index, snippet }) => [index, snippet]), [[2, word]]);
  }
});
