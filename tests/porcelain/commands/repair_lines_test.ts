import assert from "node:assert/strict";
import { DIALECTS } from "../../support/dialects/mod.ts";
import { pareJson } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { install, turn } from "../../support/story.ts";

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: repair keeps every whole record of a line that was appended to`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [turn("first", "WOMBAT"), turn("QUOKKA", "NUMBAT"), turn("last", "done")]);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(/(?<=(?:WOMBAT|QUOKKA).*)\n/g, ""));
    const { new_path, removed } = await pareJson(["repair", path], { home });
    assert.match(Deno.readTextFileSync(new_path), /WOMBAT[^]*QUOKKA[^]*NUMBAT/);
    assert.deepEqual([removed, await pareJson(["fsck", new_path], { home })], [[], []]);
  });
}
