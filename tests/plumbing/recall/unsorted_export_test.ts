import assert from "node:assert/strict";
import { readSession, recallReference } from "../../../mod.ts";
import { threadPlaces } from "../../../plumbing/model/bodies.ts";
import { checkOf, tagOf } from "../../../plumbing/model/reference.ts";
import { opencode1 } from "../../support/dialects/mod.ts";
import { inHome, referencesIn, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, having, install, turn } from "../../support/story.ts";

const STORY = ["first", "second", "third"].map((n) =>
  turn(`${n} prompt`, `${n} answer`, [bash(`run ${n}`, `${n} output\n`.repeat(200))])
);

Deno.test("references of format 1 count an unsorted export's messages as the file has them, and later ones as the client does", async () => {
  using home = inHome(scratch());
  let inFile = 0;
  const change = (all) => {
    all.push(...all.splice(1, 3));
    inFile = all.indexOf(having(all, "first output"));
  };
  const { path, id } = install(home, opencode1, STORY, { change });
  const session = await readSession(path), holder = { agent: session.agent, path, id };
  const { message, block } = threadPlaces(session).find(({ block }) => block.kind === "call")!;
  assert.notEqual(message.index, inFile);
  const recalled = async (rest: string) => JSON.stringify(await recallReference(`${tagOf(id)}:${rest}`, { holder }));
  assert.match(await recalled(`${inFile}${checkOf(block)}`), /first output/);
  assert.match(await recalled(`${inFile}-${inFile}`), /run first/);
  // `recall --find` names a session's own steps with the same tag.
  assert.match(await recalled(`${message.index}${checkOf(block)}`), /first output/);
  const [first] = referencesIn((await trimOf(session, { keep: 0 })).text);
  assert.match(JSON.stringify(await recallReference(first)), /first output/);
});
