import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { checkSession, readSession } from "../../../mod.ts";
import { placesOf } from "../../../plumbing/model/bodies.ts";
import { checkOf, referenceTo, tagOf } from "../../../plumbing/model/reference.ts";
import { BODY, KEY } from "../../plumbing/secrets/made_up.ts";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { opencode, opencode1 } from "../../support/dialects/opencode.ts";
import { sent } from "../../support/forks.ts";
import { filesHolding, unpacked } from "../../support/holding.ts";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, install, listing, toLines, turn, workingStory } from "../../support/story.ts";
import { ended, launch, terminalTest } from "../tui/terminal.ts";

const MASK = "[REDACTED]".padEnd(KEY.length, "*");
const thoughtful = (prompt: string) => ({ prompt, responses: [{ thinking: `on ${prompt}`, text: `did ${prompt}` }] });
const leak = turn(`use ${KEY} please`, "Stored.", [bash(`echo ${KEY}`, `KEY=${KEY}\n${listing("rows", 12)}`)]);
const STORY = [thoughtful("first"), leak, thoughtful("later"), ...workingStory(3)];

async function redact(home: Scratch, stdin = KEY, ...flags: string[]) {
  const outcome = await pare(["redact", ...flags.length ? flags : ["--yes"], "--json"], { home, stdin });
  assert.ok(!(outcome.stdout + outcome.stderr).includes(BODY.slice(0, 8)), "a secret was printed");
  return { ...outcome, ...outcome.stdout && JSON.parse(outcome.stdout) };
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: only the key changes, in the same file, and no stale thinking stays`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, STORY), old = await readSession(path), before = Deno.statSync(path);
    const speech = (session) => sent(session).filter((text) => !text.includes("on later"));
    const expected = speech(old).map((text) => text.replaceAll(KEY, MASK));
    const { code, files: [file] } = await redact(home), session = await readSession(path), after = Deno.statSync(path);
    assert.deepEqual([code, file.path, file.agent, file.masked], [0, path, dialect.name, true]);
    assert.deepEqual([after.ino, after.size, after.mtime], [before.ino, before.size, before.mtime]);
    assert.deepEqual(filesHolding(home, BODY), []);
    assert.deepEqual(checkSession(session), []);
    assert.deepEqual(speech(session).filter((text) => text !== "did later"), expected.filter((t) => t !== "did later"));
    assert.match(sent(session).join(), /did later/);
    const bound = (one) => placesOf(one.thread).filter(({ block }) => block.use === "bound").length;
    assert.deepEqual([bound(session), file.thinking_removed], bound(old) ? [1, 1] : [0, 0]);
    assert.deepEqual(session.messages.map(({ offset }) => offset), old.messages.map(({ offset }) => offset));
    assert.deepEqual((await redact(home)).files, []);
  });

  Deno.test(`${dialect.name}: references recall after two redactions, also from the archive`, async () => {
    using home = scratch();
    const { path, id } = install(home, dialect, STORY), other = "total3 = rows(rows[3], { retries: 3 });";
    const resultIn = async () =>
      placesOf((await readSession(path)).thread).find(({ block }) => block.kind === "result")!;
    const place = await resultIn(), reference = referenceTo(tagOf(id), place);
    const { new_path } = await pareJson(["trim", path, "--keep", "1"], { home });
    for (const secret of [KEY, other]) assert.equal((await redact(home, secret)).code, 0);
    assert.notEqual(checkOf((await resultIn()).block), checkOf(place.block));
    assert.deepEqual(filesHolding(home, BODY), []);
    Deno.removeSync(path);
    assert.ok(succeeded(await pare(["recall", reference, "--session", new_path], { home })).includes(`KEY=${MASK}`));
    assert.equal((await pare(["recall", reference.replace(/...$/, "aaa")], { home })).code, 1);
  });
}

Deno.test("Pi loses the thinking of a Claude model, and keeps the rest of that response", async () => {
  using home = scratch();
  const change = (records) =>
    void records.filter(({ message }) => message?.role === "assistant").forEach(({ message }) => {
      Object.assign(message, { api: "anthropic-messages", model: "claude-opus-4-6" });
      if (message.content[0].type === "thinking") message.content[0].thinkingSignature = btoa("signed".padEnd(90));
    });
  const { path } = install(home, pi, STORY, { change });
  await redact(home);
  assert.deepEqual(Deno.readTextFileSync(path).match(/(on|did) (first|later)/g), [
    "on first",
    "did first",
    "did later",
  ]);
});

Deno.test("histories, side files, titles, snapshots and compressed rollouts are masked", async () => {
  using home = scratch();
  const title = { type: "ai-title", aiTitle: `use ${KEY.slice(0, 24)}…` };
  const { path, id } = install(home, claude, STORY, { change: (records) => [...records, title] });
  const { snapshot } = await pareJson(["cut", "--turn", "1", path, "--in-place", "--yes"], { home });
  const rollout = install(home, codex, STORY).path, plain = Deno.readTextFileSync(rollout);
  Deno.writeFileSync(`${rollout}.zst`, zstdCompressSync(plain));
  Deno.removeSync(rollout);
  home.write(".excise/snapshots/a/b.jsonl.gz", gzipSync(zstdCompressSync(plain)));
  const escaped = `{"display":"${KEY.replace("Z", "\\u005A")}"}\n`;
  for (const name of [".claude/history.jsonl", ".codex/history.jsonl"]) home.write(name, escaped);
  for (const name of ["paste-cache/a.txt", `file-history/${id}/a@v1`, `projects/p/${id}/tool-results/a.txt`]) {
    home.write(`.claude/${name}`, `KEY=${KEY}`);
  }
  const exported = home.write("exports/a.md", KEY);
  assert.equal((await redact(home, KEY, "--yes", "--also", "exports")).code, 0);
  assert.deepEqual(filesHolding(home, BODY.slice(1, 12)), []);
  assert.equal(unpacked(`${rollout}.zst`), plain.replaceAll(KEY, MASK));
  assert.equal(Deno.readTextFileSync(exported), MASK);
  assert.match(JSON.parse(home.read(".claude/history.jsonl")).display, /^\[REDACTED\]\*+$/);
  await pareJson(["rollback", snapshot], { home });
  assert.ok(sent(await readSession(path)).includes(`use ${MASK} please`));
});

Deno.test("a database, a setting and an open session are named, and the exit status is 1", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, STORY);
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: id }));
  home.write(".claude/settings.json", JSON.stringify({ env: { KEY } }));
  const database = new DatabaseSync(`${home.mkdir(".codex")}/state_5.sqlite`);
  database.exec(`create table threads (preview); insert into threads values ('${KEY}')`);
  database.close();
  const { code, clean, files } = await redact(home), left = [".claude/settings.json", ".codex/state_5.sqlite"];
  assert.deepEqual([code, clean, filesHolding(home, KEY)], [1, false, left]);
  const problems = Object.fromEntries(files.map(({ path, problem }) => [path, problem]));
  assert.match(problems[path], /open in Claude Code/);
  assert.match(problems[home.join(left[0])], /may need it/);
  assert.match(problems[home.join(left[1])], /database/);
  const { stdout } = await pare(["redact", "--yes"], { home, stdin: KEY });
  assert.match(stdout, /Not clean:\n.*settings\.json[^]*state_5\.sqlite[^]*Revoke/);
});

Deno.test("nothing is written in a dry run, without consent, or for a string that would ruin sessions", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, [...STORY, ...workingStory(2)]), before = Deno.readTextFileSync(path);
  const { files: [{ found }] } = await redact(home, KEY, "--dry-run");
  assert.deepEqual([found[0].indices, home.files().length], [[3, 4, 5], 1]);
  assert.match((await pare(["redact"], { home, stdin: KEY })).stderr, /Would mask 4 places[^]*--yes/);
  const refusals = [
    ["hunter2", /shorter than 8/],
    ["assistant", /ordinary word/],
    ["abababababab", /repeats/],
    [id, /sessions need it/],
    ["cache_read_input_tokens", /sessions need it/],
    ["claude-opus-4-6", /sessions need it/],
    ["], { retries:", /does not look like a secret/],
  ] as const;
  for (const [string, reason] of refusals) {
    const { code, stderr } = await redact(home, `${KEY}\r\n${string}\r\n`);
    assert.deepEqual([code, stderr.includes(string)], [1, false]);
    assert.match(stderr, reason);
  }
  assert.match((await redact(home, "", KEY)).stderr, /asks for the secret/);
  assert.match((await redact(home, "\n")).stderr, /no secret/);
  assert.equal(Deno.readTextFileSync(path), before);
});

Deno.test("--scan offers what the rules find without showing it, and not an agent's own credentials", async () => {
  using home = scratch();
  const { path } = install(home, pi, [leak, turn("more", "ok", [bash("env", "DB_PASSWORD=Tr0ub4dor&3x")])]);
  const own = `ghp_${[...BODY].reverse().join("")}`;
  home.write(".pi/agent/auth.json", JSON.stringify({ key: own }));
  const { stdout } = await pare(["redact", "--scan", "--dry-run"], { home });
  assert.deepEqual(stdout.match(/^\d.*/gm), [
    "1. a key that starts with sk_live_, 40 characters",
    "2. the value of DB_PASSWORD, 12 characters",
  ]);
  assert.equal((await redact(home, "", "--scan", "--yes")).code, 0);
  assert.doesNotMatch(Deno.readTextFileSync(path), /Tr0ub|sk_live/);
  assert.deepEqual([filesHolding(home, BODY), filesHolding(home, own)], [[], [".pi/agent/auth.json"]]);
});

Deno.test("a private key is masked line by line", async () => {
  using home = scratch();
  const lines = [
    `-----BEGIN ${"PRIVATE"} KEY-----`,
    BODY + BODY,
    `${BODY.toUpperCase()}/+`,
    "Ab==",
    "-----END KEY-----",
  ];
  const { path } = install(home, claude, [turn("see", "ok", [bash("cat -n id", lines.join("\n  2\t"))])]);
  assert.equal((await redact(home, lines.join("\n"))).code, 0);
  assert.doesNotMatch(Deno.readTextFileSync(path), /zq81/i);
});

Deno.test("no line that an agent appends meanwhile is lost", async () => {
  using home = scratch();
  const { path } = install(home, claude, Array(150).fill([leak, thoughtful("later")]).flat());
  const lines: object[] = [], size = Deno.statSync(path).size;
  using file = Deno.openSync(path, { append: true });
  const append = () => file.writeSync(new TextEncoder().encode(toLines([lines[lines.push({ n: lines.length }) - 1]])));
  const timer = setInterval(append, 1), { files } = await redact(home);
  clearInterval(timer);
  assert.equal(Deno.readTextFileSync(path).slice(size), toLines(lines));
  assert.deepEqual([files[0].masked, filesHolding(home, BODY)], [true, []]);
});

terminalTest("the prompt hides the key, and a piped key still gets its question", async () => {
  for (const isPiped of [false, true]) {
    using home = scratch();
    install(home, claude, STORY);
    home.write("key", KEY);
    using tmux = launch(home, isPiped ? "pare redact < key" : "pare redact");
    if (!isPiped) {
      await tmux.until("Secret:");
      tmux.press(`${KEY}x`, "BSpace", "Enter", "Enter");
    }
    assert.ok(!(await tmux.until("[y/N]")).includes(BODY));
    tmux.press("y", "Enter");
    await ended(tmux);
    assert.deepEqual(filesHolding(home, BODY), ["key"]);
  }
});

for (const dialect of [opencode, opencode1]) {
  Deno.test(`${dialect.label ?? dialect.name}: an export loses the key and the thinking that came after it`, async () => {
    using home = scratch();
    const { path } = install(home, dialect, [...STORY, thoughtful(KEY)]), before = sent(await readSession(path));
    const { code, files: [file] } = await redact(home, KEY, "--yes", "--also", path);
    assert.deepEqual([code, file.thinking_removed, filesHolding(home, BODY)], [0, 2, []]);
    assert.equal(
      JSON.parse(Deno.readTextFileSync(path)).messages.length + 1,
      (await readSession(path)).messages.length,
    );
    const after = sent(await readSession(path));
    assert.equal(after.length, before.length);
    assert.match(Deno.readTextFileSync(path), /on first[^]*did later/);
    assert.doesNotMatch(Deno.readTextFileSync(path), /on later/);
  });
}
