import assert from "node:assert/strict";
import { checkSession, pairClosure, pickRepairs, readSession, type Session } from "../../../mod.ts";
import { completePlan } from "../../../plumbing/plan/complete_plan.ts";
import { removalsOf } from "../../../plumbing/plan/removals.ts";
import { API_DAMAGE, endInError, installApiDamage, WHOLE } from "../../support/api_damage.ts";
import { claude, codex, pi } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, sent, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, turn } from "../../support/story.ts";

const codes = (session: Session) => [...new Set(checkSession(session).map(({ code }) => code))];
const repair = (session: Session, options = {}) => forkOf(session, pickRepairs(session, options));
const said = (session: Session) => sent(session).join().match(/(first|second|third) \w+/g);
const removed = (session: Session) =>
  removalsOf(session, completePlan(session, pairClosure(session, pickRepairs(session)))).map(({ kind }) => kind);
const refusal = (message: string) =>
  `400 ${JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } })}`;

for (const damage of API_DAMAGE) {
  Deno.test(`${damage.dialect.name}: ${damage.name} is found, and mended with the least loss`, async () => {
    using home = inHome(scratch());
    const session = await readSession(installApiDamage(home, damage));
    assert(checkSession(session).some(({ code, severity }) => code === damage.code && severity === "error"));
    assert.deepEqual(removed(session), damage.removes ?? []);
    for (const fork of [await repair(session), await trimOf(session)]) {
      assert.deepEqual([codes(fork.session), said(fork.session)], [[], WHOLE]);
    }
  });
}

for (const dialect of [claude, codex, pi]) {
  const test = (name: string, errors: string[], check: (session: Session) => unknown) =>
    Deno.test(`${dialect.name}: ${name}`, async () => {
      using home = inHome(scratch());
      const change = (records) => errors.forEach((text) => endInError(records, text));
      await check(await readSession(installApiDamage(home, { dialect, change })));
    });

  const aboutImage = refusal("Could not process image");
  test(
    "a refusal is quoted, and what it names is stubbed",
    [aboutImage, aboutImage, "529 Overloaded"],
    async (session) => {
      assert.match(checkSession(session).at(-1)!.message, /the API said: .*400 Could not process image$/);
      const fork = await repair(session);
      assert.deepEqual([codes(fork.session), said(fork.session)], [[], WHOLE]);
      assert.match(fork.text, /pare removed an image/);
    },
  );

  test("an edit of the user's own ends a refusal", [aboutImage], async (session) => {
    assert.deepEqual(codes((await forkOf(session, [indexOf(session, "second prompt")])).session), []);
  });

  test(
    "a refusal about the account is a warning, and nothing is removed for it",
    [refusal("No credit.")],
    (session) => {
      assert.deepEqual(checkSession(session).map(({ code, severity }) => [code, severity]), [[
        "unexplained-refusal",
        "warning",
      ]]);
      assert.deepEqual(pickRepairs(session, { warnings: true }), []);
    },
  );

  test("an outage is no fault", ["529 Overloaded"], (session) => assert.deepEqual(codes(session), []));

  Deno.test(`${dialect.name}: a refusal of thinking removes the thinking`, async () => {
    using home = inHome(scratch());
    const change = (records) => endInError(records, refusal("The encrypted content could not be verified."));
    const story = [{ prompt: "first prompt", responses: [{ thinking: "Hmm.", text: "first answer" }] }];
    const fork = await repair(await readSession(install(home, dialect, story, { change }).path));
    assert.deepEqual(sent(fork.session).slice(-2), ["first prompt", "first answer"]);
  });

  Deno.test(`${dialect.name}: a session that was killed during a call is left alone`, async () => {
    using home = inHome(scratch());
    const change = (records) =>
      records.slice(0, records.findIndex((one) => JSON.stringify(one).includes("never seen")));
    const story = [turn("first prompt", "first answer", [bash("sleep 9", "never seen")])];
    const session = await readSession(install(home, dialect, story, { change }).path);
    assert.deepEqual([codes(session), pickRepairs(session)], [["unanswered-call"], []]);
    assert.deepEqual(codes((await repair(session, { warnings: true })).session), []);
  });
}

for (const [dialect, id, parent] of [[claude, "uuid", "parentUuid"], [pi, "id", "parentId"]] as const) {
  const story = ["first", "a", "b", "c", "third"].map((name) => turn(`${name} prompt`, `${name} answer`));
  const find = (records, text: string) => records.find((record) => JSON.stringify(record).includes(text));

  Deno.test(`${dialect.name}: a short branch that hides a long one is a warning, and can be put after it`, async () => {
    using home = inHome(scratch());
    const change = (all) => void (find(all, "third prompt")[parent] = find(all, "first answer")[id]);
    const session = await readSession(install(home, dialect, story, { change }).path);
    assert.deepEqual([codes(session), pickRepairs(session), sent(session).length], [["hidden-branch"], [], 4]);
    assert.equal(sent((await repair(session, { warnings: true })).session).length, 10);
  });
}

Deno.test("the thinking before a broken link stays", async () => {
  using home = inHome(scratch());
  const story = ["first", "second"].map((n) => ({
    prompt: n,
    responses: [{ thinking: `${n} thought`, text: "Done." }],
  }));
  const change = (records) => void (records[3].parentUuid = "nowhere");
  const { text } = await repair(await readSession(install(home, claude, story, { change }).path));
  assert.deepEqual(text.match(/\w+ thought/g), ["first thought"]);
});

Deno.test("a field that the API names as extra goes, and is only a warning until it does", async () => {
  using home = inHome(scratch());
  const extend = (records) => records.at(-1).message.content[0].annotations = [];
  const quiet = await readSession(installApiDamage(home, { dialect: claude, change: extend }));
  assert.deepEqual([codes(quiet), pickRepairs(quiet)], [["unknown-field"], []]);
  const change = (records) => {
    extend(records);
    endInError(records, refusal("messages.9.content.0.text.annotations: Extra inputs are not permitted"));
  };
  const fork = await repair(await readSession(installApiDamage(home, { dialect: claude, change })));
  assert.deepEqual([fork.text.includes("annotations"), said(fork.session)], [false, WHOLE]);
});

Deno.test("only the result that loaded a tool which the API names as gone is stubbed", async () => {
  using home = inHome(scratch());
  const change = (records) => {
    const results = records.map(({ message }) => message.content[0]).filter(({ type }) => type === "tool_result");
    results.forEach((result, n) => result.content = [{ type: "tool_reference", tool_name: `Tool${n}` }]);
    endInError(records, refusal("Tool reference 'Tool1' not found in available tools"));
  };
  const { text } = await repair(await readSession(installApiDamage(home, { dialect: claude, change })));
  assert.deepEqual(text.match(/"tool_name":"\w+"/g), ['"tool_name":"Tool0"']);
});

Deno.test("an empty text beside a result's image goes without the image", async () => {
  using home = inHome(scratch());
  const story = [turn("look", "seen", [{ ...bash("shot", ""), image: true }])];
  const fork = await repair(await readSession(install(home, claude, story).path));
  assert.deepEqual([codes(fork.session), fork.text.includes("image/png")], [[], true]);
});

Deno.test("a blank text that Gemini signed is no fault", async () => {
  using home = inHome(scratch());
  const change = (records) => {
    Object.assign(records.at(-1).message, { api: "google-generative-ai", model: "gemini-3-pro" });
    records.at(-1).message.content.push({ type: "text", text: "", textSignature: "c2lnbmVk" });
  };
  assert.deepEqual(codes(await readSession(installApiDamage(home, { dialect: pi, change }))), []);
});
