import assert from "node:assert/strict";
import { setUp } from "./compaction.ts";
import { playInClaude } from "./harness/claude_scene.ts";
import { Lab, textsOf, withClients } from "./harness/mod.ts";

const textOf = ({ items }) => items.map(({ text }) => text).join("\n");
const count = (words: string, request) => textOf(request).split(words).length - 1;
const errorsOf = ({ requests }) => requests.flatMap(({ errors }) => errors);
const summariesOf = ({ requests }) => requests.filter(({ summarises }) => summarises);
const requestFor = ({ requests }, prompt: string) =>
  requests.find((request) => textsOf(request, "prompt").at(-1)?.startsWith(prompt));

/** A project with all that the client's own compaction runs or restores. */
function furnish(lab: Lab) {
  const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    PreCompact: hook("echo pre >> hooks.log; echo MIND_THE_WIDGETS"),
    PostCompact: hook("echo post >> hooks.log"),
    SessionStart: hook("echo start >> hooks.log; echo FROM_HOOK $(date +%N)"),
  };
  lab.home.write("project/.claude/settings.json", JSON.stringify({ hooks }));
  lab.home.write("project/.claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nSKILL_BODY");
}

/** Loads a skill, starts a task and drafts a plan, and then compacts in each of the given ways. */
async function busySession({ open, steps, calling, latestRequest, refuseSummaries }, ways) {
  const claude = open("--permission-mode", "plan");
  await claude.say(`one ${calling("Skill", { skill: "tidy" })} do:read`);
  await claude.say(`two ${calling("Bash", { command: "sleep 600", run_in_background: true })}`);
  const [file_path] = /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(latestRequest());
  const content = Array.from({ length: 40 }, (_, at) => `${at + 1}. PLAN_STEP ${"do the next thing ".repeat(6)}`);
  await claude.say(`three ${calling("Write", { file_path, content: content.join("\n") })}`);
  const refusals = refuseSummaries(0);
  for (const [round, way] of ways.entries()) {
    await claude.say(`work${round} ${steps(3)}`);
    refuseSummaries(Number(way) || 0);
    await claude.say(Number(way) ? "/compact" : way);
    await claude.say(`after${round}`);
  }
  return refusals.count;
}

withClients("Claude Code: a compaction has all that the client's own has, and nothing piles up", async (t) => {
  using lab = new Lab("claude");
  furnish(lab);
  const builtIn = await playInClaude(lab, busySession, ["/compact"]), ranWithout = lab.home.read("project/hooks.log");
  lab.reset();
  furnish(lab);
  await setUp(lab);
  lab.home.write("project/hooks.log", "");
  const ways = ["/compact", "/pare trim", "400", "500", "/compact"], run = await playInClaude(lab, busySession, ways);
  assert.deepEqual([errorsOf(builtIn), errorsOf(run)], [[], []]);

  // Ids, names of files and times differ from run to run.
  const linesOf = (request) =>
    textOf(request).replace(/\/[\w/.-]+|(?<=<tools-used-before-summary>).*|\bb[a-z\d]{8}\b|\d+/g, "#").split("\n").map((
      line,
    ) => line.trim());
  // Thinking is bound to the history before it, and the lines of /compact differ: a mod cannot pass on the hooks' status.
  const { items } = requestFor(builtIn, "after0");
  const expected = linesOf({
    items: items.filter(({ kind, text }) => kind !== "thinking" && !/^<(local-)?command-(stdout|name)>/.test(text)),
  });
  for (const [round, way] of ways.entries()) {
    await t.step(Number(way) ? `a summary that is refused with ${way}` : `${way}, round ${round + 1}`, () => {
      const request = requestFor(run, `after${round}`), sent = new Set(linesOf(request));
      assert.deepEqual(expected.filter((line) => !sent.has(line)), []);
      const once = ["MOCK SUMMARY", "SKILL_BODY", "FROM_HOOK", "is still running", "Project rule", "# Environment"];
      assert.deepEqual(once.filter((words) => count(words, request) !== 1), []);
      assert.equal(count("PLAN_STEP", request), 40);
      assert.equal(count("<local-command-caveat>", request), count("<command-name>/compact", request));
      assert.equal(count("<command-name>/compact", request), 1);
      for (const words of ["one do:call", "Answer to two", "<pare-note>"]) assert.ok(count(words, request), words);
    });
  }
  await t.step("each hook runs once for each", () => {
    assert.equal(ranWithout, "start\npre\nstart\npost\n");
    assert.equal(lab.home.read("project/hooks.log"), `start\n${"pre\nstart\npost\n".repeat(ways.length)}`);
    assert.match(textOf(summariesOf(run)[0]), /MIND_THE_WIDGETS/);
  });
  await t.step("a failing API is hardly tried again", () => assert.ok(run.result <= 6, `${run.result} requests`));
  await t.step("the summariser is sent the start of the request before, which is in the cache", () => {
    const at = run.requests.findIndex(({ summarises }) => summarises), [earlier, asked] = run.requests.slice(at - 1);
    assert.deepEqual(asked.items.slice(0, earlier.items.length), earlier.items);
    const unmarked = ({ system, tools }) => JSON.stringify([system, tools], (k, v) => k === "cache_control" ? 0 : v);
    assert.equal(unmarked(asked.body), unmarked(earlier.body));
  });
});

withClients("Claude Code: /pare only shows, and the record stands alone on request or by a setting", async () => {
  using lab = new Lab("claude");
  await setUp(lab);
  const run = await playInClaude(lab, async ({ open, steps, refuseSummaries }) => {
    const claude = open(), said = [], settings = `${Deno.env.get("HOME")}/.config/pare`;
    await claude.say(`one ${steps(8)}`);
    said.push(await claude.say("/pare"));
    await claude.say("shown");
    await claude.say("/pare trim");
    said.push(await claude.told());
    await claude.say(`trimmed ${steps(8)}`);
    Deno.mkdirSync(settings, { recursive: true });
    Deno.writeTextFileSync(`${settings}/config.jsonc`, '{"compact.summary": false}');
    await claude.say("/compact");
    said.push(await claude.told());
    await claude.say(`set ${steps(4)}`);
    await claude.say("/compact mind the widgets");
    said.push(await claude.told());
    await claude.say(`more ${steps(5)}`);
    refuseSummaries(529);
    await claude.say("/compact with words");
    return [...said, await claude.told()];
  });
  const [shown, trimmed, set, instructed, refused] = run.result;
  assert.deepEqual([errorsOf(run), summariesOf(run).length], [[], 1]);
  assert.match(shown, /about [\d,]+ tokens\ntool results/);
  assert.equal(count("<pare-note>", requestFor(run, "shown")), 0);
  assert.match(
    trimmed,
    /^[\d,]+ → [\d,]+ tokens, with no summary\. Kept 2 prompts, 2 answers and \d steps?; folded \d steps\.$/,
  );
  assert.match(textOf(requestFor(run, "trimmed")), /<pare-note>[^]*output of step \d, line[^]*<\/pare-note>/);
  assert.match(set, /with no summary\. Kept 3 prompts/);
  assert.doesNotMatch(textOf(requestFor(run, "set")), /SUMMARY|No summary/);
  assert.match(instructed, /with a summary\. Kept 4 prompts/);
  assert.match(refused, /with no summary \(the API answered 529\)\. Kept/);
});

withClients("Claude Code: a PreCompact hook that blocks stops every kind of compaction", async () => {
  using lab = new Lab("claude");
  const hooks = { PreCompact: [{ hooks: [{ type: "command", command: "echo not now >&2; exit 2" }] }] };
  lab.home.write("project/.claude/settings.json", JSON.stringify({ hooks }));
  await setUp(lab);
  const run = await playInClaude(lab, async ({ open, steps }) => {
    const claude = open();
    for (const prompt of [`one ${steps(4)}`, "/compact", "/pare trim", "two"]) await claude.say(prompt);
  });
  assert.deepEqual([summariesOf(run).length, count("<pare-note>", requestFor(run, "two"))], [0, 0]);
});

withClients("Claude Code keeps a skill that its own compaction forgets after a resume", async () => {
  using lab = new Lab("claude");
  furnish(lab);
  await setUp(lab);
  const input = btoa(JSON.stringify([{ name: "Skill", input: { skill: "tidy" } }]));
  const run = await lab.converse([`one do:call=${input}`, "two with:steps=2", "/compact", "three"]);
  assert.equal(count("SKILL_BODY", requestFor(run, "three")), 1);
});

withClients("Claude Code is sent the whole of a long recall", async () => {
  using lab = new Lab("claude");
  await setUp(lab);
  lab.home.write("project/long.txt", "the quick brown fox jumps over the lazy dog by the river\n".repeat(1000));
  const run = await playInClaude(lab, async ({ open, steps, calling, latestRequest }) => {
    const claude = open();
    await claude.say("one do:read=long.txt");
    await claude.say(`two ${steps(2)}`);
    await claude.say("/compact");
    await claude.say(`three ${calling("mcp__pare__recall", { find: "lazy dog" })}`);
    const [ref] = /\d{6,}\w*:\d+[a-z]{3}/.exec(JSON.stringify(JSON.parse(latestRequest()).messages.at(-1)));
    await claude.say(`four ${calling("mcp__pare__recall", { ref })}`);
  });
  assert.match(textsOf(run.requests.at(-1), "result").at(-1), /^[^]{49000,}\[Cut here/);
});

// PARE_LONG_LIFE=400 is the full run, in about three minutes.
const PROMPTS = Number(Deno.env.get("PARE_LONG_LIFE") ?? 45), WINDOW = PROMPTS > 100 ? 200_000 : 100_000;

withClients(`Claude Code: through ${PROMPTS} long answers, none leaves that no summariser has seen`, async () => {
  using lab = new Lab("claude", { contextWindow: WINDOW, brief: true });
  await setUp(lab);
  const run = await playInClaude(lab, async ({ open, calling }, prompts) => {
    const claude = open();
    for (let n = 1; n <= prompts; n++) {
      const step = calling("Bash", { command: `echo STEP_$((${n}))_ && seq 300` });
      await claude.say(`TURN_${n}_ ${step} with:words=2400 ${"please go on with it ".repeat(40)}`);
    }
    for (const find of ["TURN_1_ please", "Answer to TURN_1_", "STEP_1_"]) {
      await claude.say(`find ${calling("mcp__pare__recall", { find })}`);
    }
  }, PROMPTS);
  assert.deepEqual(errorsOf(run), []);

  const answersIn = (request) =>
    textsOf(request, "answer").flatMap((text) => /^Answer to TURN_(\d+)_/.exec(text)?.[1] ?? []);
  const given = new Set(), summarised = new Set(), sizes = [];
  let length = 0;
  for (const request of run.requests) {
    const answers = answersIn(request);
    for (const answer of answers) (request.summarises ? summarised : given).add(answer);
    if (request.summarises) continue;
    assert.deepEqual([...given].filter((answer) => !answers.includes(answer) && !summarised.has(answer)), []);
    const isCompacted = request.items.length < length;
    length = request.items.length;
    if (!isCompacted) continue;
    assert.equal(count("MOCK SUMMARY", request), 1);
    sizes.push(request.tokens);
  }
  console.log(
    `${sizes.length} compactions, which left requests of ${Math.min(...sizes)} to ${Math.max(...sizes)} tokens`,
  );
  assert.ok(sizes.length >= 2 && Math.max(...sizes) <= WINDOW / 4);
  assert.ok(!answersIn(run.requests.at(-1)).includes("1"));
  const found = textsOf(run.requests.at(-1), "result").slice(-3);
  ["TURN_1_ do:call", "Answer to TURN_1_", "STEP_1_"].forEach((words, at) =>
    assert.ok(found[at].includes(words), found[at])
  );
});
