// `redact` exits 0 only if the secret is gone from every place, and its scan changes nothing that it is unsure of.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { DatabaseSync } from "node:sqlite";
import { deflateSync } from "node:zlib";
import { basename, dirname } from "../../../plumbing/storage/paths.ts";
import { BODY, KEY } from "../../plumbing/secrets/made_up.ts";
import { claude, codex, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { filesHolding } from "../../support/holding.ts";
import { lacks, WINDOWS } from "../../support/lacks.ts";
import { pare, PARE_BIN, pareJson, run, shell, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { bash, install, turn, workingStory } from "../../support/story.ts";

const printing = (output) => [turn("go", "done", [bash("./diagnose", output)])];

async function redact(home, stdin = KEY, env = {}) {
  const { code, stdout } = await pare(["redact", "--yes", "--json"], { home, stdin, env });
  const named = JSON.parse(stdout).files.filter(({ problem }) => problem);
  return { code, problems: Object.fromEntries(named.map(({ path, problem }) => [basename(path), problem])) };
}

function writeDatabase(path, sql) {
  const database = new DatabaseSync(path);
  database.exec(sql);
  database.close();
}

for (const dialect of DIALECTS) {
  Deno.test(`${dialect.name}: the temporary files that a session names are masked, and no others`, async () => {
    using home = scratch();
    const names = ["my tmp/pi-bash-1a.log", "t/17-copilot-tool-output-2b.txt", "t/claude-0/p/tasks/b3.output"];
    const paths = names.map((name) => home.write(name, `KEY=${KEY}\n`));
    home.write("t/pi-bash-unnamed.log", KEY);
    const named = [...paths, home.write("t/notes.txt", KEY)].map((path) => `Full output:\n${path}.`);
    install(home, dialect, printing(named.join(" ")));
    assert.equal((await redact(home)).code, 0);
    assert.deepEqual(filesHolding(home, BODY), ["t/notes.txt", "t/pi-bash-unnamed.log"]);
  });

  Deno.test(`${dialect.name}: a password is masked in XML, in a URL and between colour codes`, async () => {
    using home = scratch();
    const forms = ["<r>Tr0ub4dor&amp;3x</r>", "pg://u:Tr0ub4dor%263x@db", "\x1b[31mTr0\x1b[mub4dor&3x"];
    const { path } = install(home, dialect, printing(forms.join("\n")));
    assert.equal((await redact(home, "Tr0ub4dor&3x")).code, 0);
    assert.doesNotMatch(Deno.readTextFileSync(path), /Tr0|4dor/);
    assert.deepEqual(await pareJson(["fsck", path], { home }), []);
  });
}

Deno.test("logs of MCP servers, uploads and a backup in UTF-16 are masked", async () => {
  using home = scratch();
  const cache = { darwin: "Library/Caches", windows: "AppData/Local" }[Deno.build.os] ?? ".cache";
  home.write(`${cache}/claude-cli-nodejs/-p/mcp-logs-db/1.jsonl`, `{"debug":"${KEY}"}\n`);
  home.write(".claude/uploads/a/env.txt", KEY);
  const backup = home.write(".claude/file-history/a/b@v1", Buffer.from(`\ufeffK=${KEY}\r\n`, "utf16le"));
  assert.deepEqual([(await redact(home)).code, filesHolding(home, BODY)], [0, []]);
  assert.match(Buffer.from(Deno.readFileSync(backup)).toString("utf16le"), /^\ufeffK=\[REDACTED\]\*{30}\r\n$/);
});

Deno.test("the side files of a fork outside the agents' folders are masked", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, workingStory(3)), loose = `${home.mkdir("export")}/${id}.jsonl`;
  Deno.renameSync(path, loose);
  home.write(`export/${id}/subagents/agent-a.jsonl`, `{"text":"${KEY}"}\n`);
  await pareJson(["cut", loose, "--turn", "1", "--yes"], { home });
  assert.ok(filesHolding(home, BODY).length > 1);
  assert.deepEqual([(await redact(home)).code, filesHolding(home, BODY)], [0, []]);
});

Deno.test("linked sessions are masked, and other links and a missing disk are named", {
  ignore: lacks("symbolic links"),
}, async () => {
  using home = scratch();
  const year = dirname(dirname(dirname(install(home, codex, printing(KEY)).path)));
  Deno.renameSync(year, home.join("disk"));
  Deno.symlinkSync(home.join("disk"), year);
  Deno.symlinkSync("gone.txt", `${home.mkdir(".claude/debug")}/latest`);
  assert.deepEqual([(await redact(home)).code, filesHolding(home, BODY)], [0, []]);
  Deno.symlinkSync(home.write("project/.env", KEY), home.join(".claude/debug/env.txt"));
  Deno.symlinkSync(home.join("away/pi"), home.join(".pi"));
  const { code, problems } = await redact(home);
  assert.deepEqual([code, home.read("project/.env"), Object.keys(problems)], [1, KEY, [".pi", ".env"]]);
});

Deno.test("a folder that cannot be read is named, also by a scan", { ignore: lacks("POSIX modes") }, async () => {
  using home = scratch();
  const folder = dirname(install(home, pi, printing(KEY)).path);
  const bound = Deno.uid() ? [] : ["setpriv", "--bounding-set=-dac_override,-dac_read_search"];
  Deno.chmodSync(folder, 0);
  for (const flags of [[], ["--scan"]]) {
    const { code, stdout, stderr } = await run("env", [...bound, PARE_BIN, "redact", "-y", ...flags], {
      home,
      stdin: KEY,
    });
    assert.deepEqual([code, (stdout + stderr).includes(`${folder}: cannot read it`)], [1, true]);
  }
  Deno.chmodSync(folder, 0o700);
});

Deno.test("a database is named wherever Codex keeps it, for a secret across two pages or in freed ones", async () => {
  using home = scratch();
  const rows = (padding) =>
    `create table t (v); insert into t values ('${" ".repeat(padding)}Zq8&xW7vT ${"b".repeat(4083)}');`;
  home.write(".codex/config.toml", `sqlite_home = '${home.mkdir("set")}'\n`);
  for (const padding of [484, 485, 486]) writeDatabase(home.join(`set/logs_${padding}.sqlite`), rows(padding));
  assert.deepEqual(filesHolding(home, "Zq8&xW7vT"), []);
  writeDatabase(`${home.mkdir("moved")}/state_5.sqlite`, `pragma secure_delete = 0; ${rows(6000)} delete from t`);
  const { code, problems } = await redact(home, "Zq8&xW7vT", { CODEX_SQLITE_HOME: home.join("moved") });
  assert.deepEqual([code, Object.keys(problems).length], [1, 4]);
  assert.match(problems["logs_485.sqlite"], /never edits/);
  assert.match(problems["state_5.sqlite"], /VACUUM/);
});

Deno.test("OpenCode's snapshots are named, loose or packed", { ignore: WINDOWS || lacks("git", "bash") }, async () => {
  using home = scratch();
  const store = home.mkdir(".local/share/opencode/snapshot/p");
  const filler = Array.from({ length: 300 }, (_, at) => `line ${at}\n`).join("");
  home.write("work/a", filler), home.write("work/b", `${filler}K=${KEY}\n`), home.write("work/c", `${filler}x`);
  const git = `git --git-dir ${store} --work-tree work -c user.name=a -c user.email=a@example.com`;
  succeeded(await shell(`${git} init -q && ${git} add . && ${git} commit -qm a && ${git} gc -q`, { home }));
  home.write(`.local/share/opencode/snapshot/q/objects/ab/${"c".repeat(38)}`, deflateSync(`blob 40\0${KEY}`));
  const { code, problems } = await redact(home);
  assert.deepEqual([code, Object.values(problems).map((problem) => /git store/.test(problem))], [1, [true, true]]);
});

Deno.test("a long piece in what may be another key is named, and left", async () => {
  using home = scratch();
  const other = `${KEY.slice(0, -2)}Xy`, { path } = install(home, claude, printing(`${KEY} ${other}`));
  const { code, problems } = await redact(home);
  assert.deepEqual([code, filesHolding(home, KEY), filesHolding(home, other).length], [1, [], 1]);
  assert.match(problems[basename(path)], /long piece/);
});

Deno.test("images, signatures and encrypted reasoning are neither scanned nor masked", async () => {
  using home = scratch();
  const lookalike = `AIza${BODY}a7Q`, sealed = (inner) => `${"q7Zp".repeat(80)}+${inner}/${"Lk2v".repeat(80)}==`;
  const fields = (value) => ({
    source: { data: value },
    image_url: `data:image/png;base64,${value}`,
    signature: value,
    reasoningOpaque: value,
    thinkingSignature: JSON.stringify({ encrypted_content: value }),
  });
  const change = (records) => [...records, { type: "custom", ...fields(sealed(lookalike)) }];
  const { path } = install(home, claude, printing("ok"), { change }), before = Deno.readTextFileSync(path);
  assert.deepEqual(await pareJson(["redact", "--scan", "--yes"], { home }), { suspects: [] });
  home.write(".claude/history.jsonl", `{"data":"${lookalike}"}\n`);
  const { code, problems } = await redact(home, lookalike);
  assert.deepEqual([code, Deno.readTextFileSync(path), filesHolding(home, lookalike).length], [1, before, 1]);
  assert.match(problems[basename(path)], /inside an image/);
});

Deno.test("--scan --yes masks what a rule is sure of, and shows a guess with its masked surroundings", async () => {
  using home = scratch();
  const id = "PRRT_kwDOKq8xZM5Qw3Lp7vXa9TnB2cYd";
  const { path } = install(home, pi, printing(`${KEY} resolves the thread ${id} for good`));
  const { code, stdout, stderr } = await pare(["redact", "--scan", "--yes"], { home });
  assert.deepEqual([code, filesHolding(home, BODY), Deno.readTextFileSync(path).includes(id)], [0, [], true]);
  assert.match(
    stderr,
    /2\. perhaps a key or password, 33 characters\n {2}… \*\*\* resolves the thread \*\*\* for good/,
  );
  assert.match(stdout, /Left 1 guess unmasked/);
});

Deno.test("rm --purge takes a session's pasted images and uploads, and no other session's", async () => {
  using home = scratch();
  const { path, id } = install(home, claude, printing("ok"));
  for (const folder of [`image-cache/${id}`, `uploads/${id}`, "uploads/other"]) home.write(`.claude/${folder}/1`, KEY);
  assert.deepEqual((await pareJson(["rm", path, "--purge", "--yes"], { home })).text_left, []);
  assert.deepEqual(filesHolding(home, KEY), [".claude/uploads/other/1"]);
});

Deno.test("a hexadecimal key is masked in either case", async () => {
  using home = scratch();
  const hex = "4fa9c1d07be24e6a8c5d19f0b7a3e6c2";
  install(home, claude, printing(hex.toUpperCase()));
  assert.deepEqual([(await redact(home, hex)).code, filesHolding(home, hex.toUpperCase())], [0, []]);
});

Deno.test("a purge names the temporary file that has a command's whole output", async () => {
  using home = scratch();
  const fullOutputPath = home.write("t/pi-bash-1a.log", "all of it");
  const change = (records) => {
    records.find(({ message }) => message?.role === "toolResult").message.details = { fullOutputPath };
  };
  const { path } = install(home, pi, printing("the end of it"), { change });
  const { code, stdout } = await pare(["rm", path, "--purge", "--yes", "--json"], { home });
  assert.deepEqual([code, JSON.parse(stdout).text_left.map(({ path }) => basename(path))], [1, ["pi-bash-1a.log"]]);
});

Deno.test("a purge of a link names the file that it leads to", { ignore: WINDOWS }, async () => {
  using home = scratch();
  const { path } = install(home, claude, printing(KEY)), target = home.write("disk/kept.jsonl", "");
  Deno.renameSync(path, target);
  Deno.symlinkSync(target, path);
  const { code, stdout } = await pare(["rm", path, "--purge", "--yes", "--json"], { home });
  assert.deepEqual([code, JSON.parse(stdout).text_left.map(({ path }) => basename(path))], [1, ["kept.jsonl"]]);
});

Deno.test("a temporary file in a folder that cannot be read is named", { ignore: lacks("POSIX modes") }, async () => {
  using home = scratch();
  const output = home.write("t/pi-bash-1a.log", KEY);
  install(home, pi, printing(`Full output: ${output}`));
  const bound = Deno.uid() ? [] : ["setpriv", "--bounding-set=-dac_override,-dac_read_search"];
  Deno.chmodSync(dirname(output), 0);
  const { code, stdout } = await run("env", [...bound, PARE_BIN, "redact", "-y"], { home, stdin: KEY });
  Deno.chmodSync(dirname(output), 0o700);
  assert.deepEqual([code, stdout.includes("pi-bash-1a.log")], [1, true]);
});
