// `read --markdown` and `read --html`.
import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { BODY, KEY } from "../../plumbing/secrets/made_up.ts";
import { claude, DIALECTS } from "../../support/dialects/mod.ts";
import { pare, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, edit, install, turn } from "../../support/story.ts";

const FORMATS = ["--markdown", "--html"];
const tagsIn = (html) => [...new Set(html.match(/(?<=<)[a-z]\w*/gi))].sort();

async function shared(story, flags, options?) {
  using home = scratch();
  return succeeded(await pare(["read", install(home, claude, story, options).path, ...flags], { home }));
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: steps are folded with their commands and results, and no secret is shared`, async () => {
    using home = scratch();
    const steps = [bash(`curl -H 'X: ${KEY}'`, "DB_PASSWORD=hunter2024\nexit"), edit("src/a.ts")];
    const story = [
      turn(`${"Use it, ".repeat(19)}${KEY}`, "Done.", steps),
      turn("log in with hunter2024", `\x1b[1msk\x1b[m${KEY.slice(2)}`),
    ];
    const { path } = install(home, dialect, story);
    for (const format of FORMATS) {
      const { stdout, stderr } = await pare(["read", path, format], { home });
      assert.match(
        stdout,
        /<details[^]*2 tool steps[^]*curl -H 'X: \[REDACTED\]'[^]*DB_PASSWORD=\[REDACTED\]\nexit[^]*a\.ts/,
      );
      for (const said of [stdout, stderr]) assert.match(said, /masked what looked like a secret in \d+ places/);
      const part = succeeded(await pare(["read", path, format, "--turn", "1"], { home }));
      assert.doesNotMatch(stdout + part, new RegExp(`hunter2024|${BODY.slice(0, 6)}`));
    }
  });
}

Deno.test("an edit is shown as a diff", async () => {
  const change = (records) => {
    const call = records.flatMap(({ message }) => message.content).find(({ name }) => name === "Edit");
    Object.assign(call.input, { old_string: "a\nb < 1\nc", new_string: "a\nb < 2\nc" });
  };
  const story = [turn("Go", "Done.", [edit("src/a.ts")])];
  assert.ok((await shared(story, ["--markdown"], { change })).includes("```diff\n a\n-b < 1\n+b < 2\n c\n```"));
  assert.match(
    await shared(story, ["--html"], { change }),
    /"removed">-b &lt; 1\n<\/span><span class="added">\+b &lt; 2/,
  );
});

Deno.test("Markdown has a heading for each speaker, and closes a code block that was left open", async () => {
  const [title, , , ...blocks] = (await shared([turn("Why?\n```\ntrace", "Because `<b>`.")], ["--markdown"])).trim()
    .split("\n\n");
  assert.deepEqual([title, ...blocks], [
    "# Why?",
    "## You · turn 0",
    "Why?\n```\ntrace\n```",
    "## Claude Code",
    "Because `<b>`.",
  ]);
});

Deno.test("transcript text stays text, and the page loads nothing", async () => {
  const markup = "</title></summary></pre></details><script>a()</script><img src=//a.example/b>\n````\n<iframe>";
  const answer = `**Bold** ![c](https://a.example/c.png) [d](javascript:a()) [e](/home/e.ts "t") &lt; ${markup}`;
  const story = [turn(markup, answer, [bash(markup, markup)])], page = await shared(story, ["--html"]);
  const own =
    "a b body code details div h1 h2 head header html main meta p pre section strong style summary time title";
  assert.deepEqual(tagsIn(page), own.split(" "));
  assert.deepEqual(page.match(/(?<=href=")[^"]*|url\(|@import/g), ["#turn-0", "https://a.example/c.png"]);
  assert.match(page, /default-src 'none'[^]*&amp;lt; &lt;\/title/);
  const rendered = new MarkdownIt({ html: true }).render(await shared(story, ["--markdown"]));
  assert.doesNotMatch(rendered, /<script|<iframe|<img src=\/|<\/title/);
  assert.equal(rendered.match(/<\/?details>/g).length, 2);
});

Deno.test("text that nests too deeply to be formatted is still on the page", async () => {
  assert.match(await shared([turn("Go", `${">".repeat(150)} deep down`)], ["--html"]), /deep down/);
});
