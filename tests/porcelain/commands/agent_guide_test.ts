import assert from "node:assert/strict";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { lacks } from "../../support/lacks.ts";
import { pare, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, listing, read, turn, workingStory } from "../../support/story.ts";

const guide = Deno.readTextFileSync(new URL("../../../AGENTS.md", import.meta.url));

Deno.test("agent-guide prints AGENTS.md", async () => {
  assert.equal(succeeded(await pare(["agent-guide"])), guide);
});

for (const dialect of DIALECTS) {
  Deno.test({
    name: `${dialect.name}: the guide's examples run in order, and every field that they read is there`,
    ignore: lacks("bash", "jq"),
    async fn() {
      using home = scratch();
      install(home, dialect, [
        turn("Read the log", "Long.", [read("build.log", listing("logRows", 400))]),
        turn("Show the settings", "Shown.", [bash("cat .env", "API_TOKEN=abc")]),
        ...workingStory(5),
      ]);
      const examples = [...guide.matchAll(/```sh\n([^]*?)```/g)].map(([, code]) => code);
      const output = succeeded(await shell(`set -eu\n${examples.join("")}`, { home }));
      assert.doesNotMatch(output, /null/);
      assert.match(output, /logRows\(rows\[399\]/, "recall printed the folded result");
      assert.equal(
        home.files(dialect.path({ id: "", cwd: "", start: 0, usage: 0 }).split("/")[0]).filter((file) =>
          !file.endsWith(".yaml")
        ).length,
        5,
        "four forks",
      );
    },
  });
}
