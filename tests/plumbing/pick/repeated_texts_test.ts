import assert from "node:assert/strict";
import { type BudgetError, pickStale, readSession, type Session } from "../../../mod.ts";
import { claude, codex, pi } from "../../support/dialects/mod.ts";
import { inHome, sent, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, type Dialect, install, type Story, turn, workingStory } from "../../support/story.ts";

const noise = (count: number) => Array.from({ length: count }, (_, n) => `Check unit ${n} of the tree.`).join("\n");

async function withSession(dialect: Dialect, story: Story, change, check: (session: Session) => Promise<void>) {
  using home = inHome(scratch());
  await check(await readSession(install(home, dialect, story, { change }).path));
}

const skill = (request: string) =>
  `Base directory for this skill: /skills/review\n\n${noise(100)}\nARGUMENTS: ${request}`;
const SKILL_FORMS = [
  [claude, skill],
  [codex, (request: string) => `<skill>\n<name>review</name>\n${skill(request)}\n</skill>`],
  [pi, (request: string) => `<skill name="review" location="/skills/review">\n${skill(request)}\n</skill>\n\ngo`],
] as const;

for (const [dialect, form] of SKILL_FORMS) {
  Deno.test(`${dialect.name}: a skill that was loaded twice is kept once, and gives way last of all`, async () => {
    const story = [turn("go", "ok"), turn(form("first"), "ok"), turn(form("second"), "ok"), ...workingStory(3)];
    const injected = (records) => {
      for (const record of records) if (JSON.stringify(record).includes("ARGUMENTS")) record.isMeta = true;
      return records.filter((record) => !record.isMeta || record.type !== "event_msg").map((record) => {
        if (record.isMeta) delete record.payload?.internal_chat_message_metadata_passthrough;
        return record;
      });
    };
    await withSession(dialect, story, injected, async (session) => {
      const { text, session: fork, record } = await trimOf(session),
        copies = (of: string) => of.split("unit 99 ").length - 1;
      assert.deepEqual([copies(text), text.includes("ARGUMENTS: first"), pickStale(fork)], [1, true, []]);
      let floor = 0;
      assert.throws(() => pickStale(session, { budget: 1 }), (error: BudgetError) => (floor = error.floor) > 1);
      assert.equal(copies((await trimOf(session, { budget: record.context_tokens_after - 400 })).text), 1);
      assert.equal(copies((await trimOf(session, { budget: floor })).text), 0);
    });
  });
}

Deno.test("a plan that its approval repeats is kept once", async () => {
  const plan = `# Plan\n${noise(60)}`,
    approval = `User has approved your plan.\n\n## Approved Plan:\n${plan}\nAnd add a test.`;
  const story = [turn("plan it", "ok", [bash("plan", approval)]), ...workingStory(3)];
  const planned = (records) =>
    void Object.assign(records[1].message.content[0], { name: "ExitPlanMode", input: { plan } });
  await withSession(claude, story, planned, async (session) => {
    const text = sent((await trimOf(session)).session).join();
    assert.deepEqual([text.split("unit 59 ").length - 1, /approved your plan[^]*And add a test/.test(text)], [1, true]);
  });
});
