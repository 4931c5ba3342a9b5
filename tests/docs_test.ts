import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "pathe";
import { ROOT } from "../scripts/source_files.ts";
import { lacks } from "./support/lacks.ts";
import { pare, pareJson, parseNdjson, shell, succeeded } from "./support/run_pare.ts";
import { type Scratch, scratch } from "./support/scratch.ts";

const read = (path: string) => Deno.readTextFileSync(join(ROOT, path));

const MANUAL = ["README.md", "AGENTS.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
const MOST_WORDS = 14_000;
const SAMPLE_ID = "5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0";
/** These need a registry, an agent or a terminal. The tests in ship/, clients/ and porcelain/tui/ run them. */
const RUN_ELSEWHERE = /^(npm|npx|pare (setup|resume))\b|--resume|^pare( redact)? +#/;

/** The fenced blocks of these languages. */
function blocksIn(text: string, ...languages: string[]) {
  return [...text.matchAll(/^```(\w+)\n([^]*?)^```/gm)].map(([, language, code]) => ({ language, code }))
    .filter(({ language }) => languages.includes(language));
}

/** Puts the sample session in this home, as work on a project in `folder`. Returns how to run a command there. */
function withSample(home: Scratch, folder = "/home/user/shop") {
  const sample = read("testdata/sample.jsonl").replaceAll("/home/user/shop", folder);
  const S = home.write(`.claude/projects/${folder.replace(/[^a-z\d]/gi, "-")}/${SAMPLE_ID}.jsonl`, sample);
  return { home, env: { S, TZ: "UTC", OLD_API_KEY: "sk-test-8Hq2Lm4Zx9Rv7Tn1" } };
}

/** Each command of a block, with the lines that it is shown to print. */
function examplesIn({ language, code }) {
  const parts = language === "console" ? code.split(/^\$ /m) : code.split("\n");
  return parts.filter(Boolean).map((part) => part.trimEnd().split("\n")).map(([command, ...shown]) => ({
    command,
    shown,
  }));
}

/** The lines are printed in this order. `…` stands for any text, and a count of tokens may have changed. */
function assertPrinted(output: string, shown: string[]) {
  const uncounted = (text: string) => text.replace(/\d+(,\d{3}|%)/g, "N");
  let rest = uncounted(output);
  for (const piece of shown.flatMap((line) => uncounted(line).split("…"))) {
    assert(rest.includes(piece), `"${piece}" is not in:\n${rest}`);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

for (const section of [read("README.md"), ...read("docs/guide.md").split(/^(?=## )/m).slice(1)]) {
  const examples = blocksIn(section, "sh", "console").flatMap(examplesIn)
    .filter(({ command }) => !RUN_ELSEWHERE.test(command));
  if (!examples.length) continue;
  Deno.test({
    name: `the examples under "${section.split("\n")[0]}" run in order, and print what is shown`,
    ignore: lacks("bash"),
    async fn() {
      using home = scratch();
      // The README's examples name no session, and so take this project's.
      const options = section.startsWith("# pare") ? withSample(home, home.path) : withSample(home);
      for (const { command, shown } of examples) {
        // With no terminal, nobody can answer a question.
        const answered = command.replace(/^pare (cut|rm) (?!.*--yes)/, "$&--yes ");
        assertPrinted(succeeded(await shell(answered, options)), shown);
      }
    },
  });
}

Deno.test("the guide's log is from a trim of the sample session", async () => {
  using home = scratch();
  const options = withSample(home), [{ code }] = blocksIn(read("docs/guide.md"), "text");
  const { new_path } = await pareJson(["trim", SAMPLE_ID], options);
  assertPrinted(succeeded(await pare(["read", new_path, "--sent"], options)), code.trimEnd().split("\n"));
});

Deno.test({
  name: "every recipe of the cookbook makes the sample session smaller",
  ignore: lacks("bash", "jq"),
  async fn() {
    using home = scratch();
    const options = withSample(home), cookbook = read("docs/reference.md").split("### Cookbook")[1];
    const [prelude, ...recipes] = blocksIn(cookbook, "sh")[0].code.split("\n\n");
    assert(recipes.length > 5);
    for (const recipe of recipes) {
      const [fork] = parseNdjson(succeeded(await shell(`${prelude}\n${recipe}`, options)));
      assert(fork.saved && fork.context_tokens_after < fork.context_tokens_before, recipe);
    }
  },
});

Deno.test("the README and the guide point only to the commands of the help, and the reference to all others", async () => {
  const commandsIn = async (...args: string[]) =>
    [...succeeded(await pare(args)).matchAll(/^ {2}(?!pare)([a-z-]+) {2}/gm)].map(([, name]) => name);
  const main = await commandsIn("--help");
  const others = (await commandsIn("help", "--all")).filter((name) => !main.includes(name));
  assert(others.includes("heatmap"));
  for (const page of ["README.md", "docs/guide.md"]) {
    assert.doesNotMatch(read(page), new RegExp(`(^|\`|\\$ )(pare )?(${others.join("|")})[ \`]`, "m"), page);
  }
  assert.deepEqual(main.filter((name) => !read("docs/guide.md").includes(`pare ${name}`)), []);
  assert.deepEqual(others.filter((name) => !read("docs/reference.md").includes(`\`${name}\``)), []);
});

Deno.test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
    );
  for (const page of [...MANUAL, "CHANGELOG.md"]) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert(existsSync(join(ROOT, target)), `${page} links to ${link}`);
      if (anchor) assert(anchorsOf(target).includes(anchor), `${page} links to ${link}`);
    }
  }
});

Deno.test(`the manual has at most ${MOST_WORDS} words, as wc counts them`, () => {
  const words = MANUAL.flatMap((page) => read(page).match(/\S+/g)).length;
  assert(words <= MOST_WORDS, `it has ${words}`);
});
