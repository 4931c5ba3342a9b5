import assert from "node:assert/strict";
import { lsSessions, searchSessions } from "../../../mod.ts";
import { agentNamed } from "../../../plumbing/agents/mod.ts";
import { findAccounts } from "../../../plumbing/cost/find_accounts.ts";
import { RowCache } from "../../../plumbing/find/listing/row_cache.ts";
import { SKIM_CACHE } from "../../../plumbing/find/listing/skim_row.ts";
import { SPEECH_CACHE } from "../../../plumbing/find/search/find_matches.ts";
import { stampedFiles } from "../../../plumbing/find/ls_sessions.ts";
import { stateFolder } from "../../../plumbing/storage/user_folders.ts";
import { claude, codex, DIALECTS } from "../../support/dialects/mod.ts";
import { inHome } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, having, install, turn } from "../../support/story.ts";
import { continued } from "../agents/codex/rollouts.ts";

const PROMPTS = ["SECRETWORD", 'two\nlines, "quoted" \\ é 🙂', "\ufeffmarked", "long 🙂".repeat(5000), " "];
const cachePath = () => `${stateFolder()}/${SKIM_CACHE}`;
const DAY = 86_400_000;

/** Enough sessions for a cache, each a day older than the one before. */
function filledHome() {
  const home = inHome(scratch());
  const sessions = Array.from({ length: 104 }, (_, n) => {
    const story = [turn(`${PROMPTS[n % 5]} ${n}`, "ok"), turn(PROMPTS[n % 3], "done", [bash("ls", "quoted output")])];
    return install(home, DIALECTS[n % 4], story, { start: Date.UTC(2026, 5, 1) - n * DAY });
  });
  return { home, sessions };
}

Deno.test("a second listing comes from the cache, is the same, and the cache holds no text", async () => {
  const { home } = filledHome();
  using _ = home;
  const command = "<command-name>/goal</command-name>\n<command-args>tidy it</command-args>";
  install(home, claude, [turn("x", "ok")], { change: (all) => void (having(all, '"x"').message.content = command) });
  const first = await lsSessions(), cache = new RowCache(SKIM_CACHE);
  assert(first.some(({ title }) => title === "/goal tidy it"));
  assert((await stampedFiles({})).every((stamped) => cache.get(stamped)));
  assert.deepEqual(await lsSessions(), first);
  assert.doesNotMatch(Deno.readTextFileSync(cachePath()), /SECRET|pare-test|lines/);
});

Deno.test("a session that is rewritten to the same size and time is read again", async () => {
  const { home, sessions: [{ path }] } = filledHome();
  using _ = home;
  await lsSessions();
  const { mtime, ctime } = Deno.statSync(path), text = Deno.readTextFileSync(path);
  // The system's clock for files has coarse steps.
  while (Deno.statSync(path).ctime!.getTime() === ctime!.getTime()) {
    Deno.writeTextFileSync(path, text.replace('"SECRETWORD 0"', '  "Tidy it up"'));
    Deno.utimeSync(path, mtime!, mtime!);
  }
  assert.equal((await lsSessions()).find((entry) => entry.path === path)!.title, "Tidy it up");
});

Deno.test("a cache that is damaged or cannot be written changes no listing", async () => {
  const { home } = filledHome();
  using _ = home;
  const expected = await lsSessions(), whole = Deno.readFileSync(cachePath());
  const shifted = new Float64Array(whole.slice().buffer).map((number, at) => at > 15 && at < 30 ? number + 1 : number);
  for (
    const bytes of [new Uint8Array(), whole.subarray(0, 1001), whole.subarray(0, 800), new Uint8Array(shifted.buffer)]
  ) {
    Deno.writeFileSync(cachePath(), bytes);
    assert.deepEqual(await lsSessions(), expected);
  }
  Deno.removeSync(cachePath());
  Deno.mkdirSync(cachePath());
  assert.deepEqual(await lsSessions(), expected);
});

Deno.test("by activity, sessions that were copied today keep their own order, with a cache or without", async () => {
  const { home, sessions } = filledHome();
  using _ = home;
  for (const [n, { path }] of sessions.entries()) Deno.utimeSync(path, 2e9 + n, 2e9 + n);
  for (const round of ["without", "with"]) {
    const latest = await lsSessions({ sort: "activity", limit: 3 });
    assert.deepEqual(latest.map(({ path }) => path), sessions.slice(0, 3).map(({ path }) => path), round);
  }
});

Deno.test("a search finds the same with its cache as without, and what was appended since", async () => {
  const { home, sessions: [{ path }] } = filledHome();
  using _ = home;
  const first = await searchSessions("quoted lines"), cache = new RowCache(SPEECH_CACHE);
  assert(first.length > 20 && (await stampedFiles({})).every((stamped) => cache.get(stamped)));
  assert.deepEqual(await searchSessions("quoted lines"), first);
  // One agent has too few sessions for a cache.
  const uncached = await searchSessions("quoted lines", { agent: agentNamed("codex") });
  assert.deepEqual(uncached, first.filter(({ agent }) => agent === "codex"));
  const misspelt = await searchSessions("secrtword");
  assert(misspelt.length > 10);
  assert.deepEqual(await searchSessions("secrtword"), misspelt);
  const line = { type: "user", uuid: crypto.randomUUID(), message: { role: "user", content: "a quokka" } };
  Deno.writeTextFileSync(path, `${JSON.stringify(line)}\n`, { append: true });
  assert.deepEqual((await searchSessions("quokka")).map((entry) => entry.path), [path]);
});

Deno.test("no cache hides that the file which a Codex session continues has come or gone", async () => {
  const { home } = filledHome(), cache = new Map();
  using _ = home;
  const base = install(home, codex, [turn("a quokka", "ok")], { usage: 2000 }).path, text = Deno.readTextFileSync(base);
  const path = continued(home, base, 1, [turn("a wombat", "ok")], "00000000-0000-7000-8000-00000000000b");
  const own = (entries) => entries.find((entry) => entry.path === path);
  const seen = async () => ({
    listed: own(await lsSessions()).first_prompt,
    browsed: own(await lsSessions({ cache })).first_prompt,
    isFound: own(await searchSessions("quokka")) !== undefined,
    requests: (await findAccounts(0, {})).find(({ stamped }) => stamped.file.path === path)!.ledger.requests.length,
  });
  const whole = { listed: "a quokka", browsed: "a quokka", isFound: true, requests: 2 };
  const alone = { listed: "a wombat", browsed: "a wombat", isFound: false, requests: 1 };
  for (const expected of [alone, whole, alone]) {
    if (expected === whole) Deno.writeTextFileSync(base, text);
    else Deno.removeSync(base);
    assert.deepEqual(await seen(), expected);
  }
});
