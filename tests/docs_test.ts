import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "pathe";
import { ROOT } from "../scripts/source_files.ts";
import { parseNdjson, shell, succeeded } from "./support/run_pare.ts";
import { scratch } from "./support/scratch.ts";
import { lacks } from "./support/lacks.ts";

const read = (path: string) => Deno.readTextFileSync(join(ROOT, path));

Deno.test({
  name: "every recipe of the cookbook works on the sample session",
  ignore: lacks("bash", "jq"),
  async fn() {
    using home = scratch();
    const env = { S: home.write(".claude/projects/shop/sample.jsonl", read("testdata/sample.jsonl")) };
    const [prelude, ...recipes] = [...read("docs/plumbing.md").matchAll(/```sh\n([^]*?)```/g)].map(([, code]) => code);
    assert(recipes.length > 5);
    for (const recipe of recipes) {
      const printed = succeeded(await shell(prelude + recipe, { home, env }));
      if (!recipe.includes("| fork")) assert.match(printed, /^\d+ Read$/m);
      else {assert(
          parseNdjson(printed).every((fork) => fork.saved && fork.context_tokens_after < fork.context_tokens_before),
          recipe,
        );}
    }
  },
});

Deno.test("every link between the docs leads to a file", () => {
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => `docs/${name}`).filter((name) =>
    name.endsWith(".md")
  );
  for (const page of ["README.md", "CHANGELOG.md", ...pages]) {
    for (const [, target] of read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      assert(existsSync(join(ROOT, dirname(page), target)), `${page} links to ${target}`);
    }
  }
});
