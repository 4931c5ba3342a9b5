import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { pare, pareJson, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { assertMode, bytesOf, referencesIn, snapshots, STATE, trimInPlace, workingSession } from "./setup.ts";

async function refused(home: Scratch, args: string[], cause: RegExp) {
  const { code, stderr } = await pare(args, { home });
  assert.match(stderr, cause);
  assert.equal(code, 1);
}

Deno.test("rollback restores the exact bytes, odd ones included, and can itself be undone", async () => {
  using home = scratch();
  const { path } = workingSession(home);
  const odd = `\ufeff${Deno.readTextFileSync(path).replaceAll("\n", "\r\n\n")}{"torn`;
  const original = new Uint8Array([...new TextEncoder().encode(odd), 0xff, 0]);
  Deno.writeFileSync(path, original);
  const { snapshot } = await trimInPlace(home, path), trimmed = bytesOf(path);
  const undo = await pareJson(["rollback", snapshot.slice(-6)], { home });
  assert.deepEqual([bytesOf(path), undo.warnings], [original, []]);
  assert.deepEqual((await snapshots(home)).map(({ id }: { id: string }) => id), [undo.snapshot, snapshot]);
  assert.match(
    succeeded(await pare(["rollback", undo.snapshot], { home })),
    /Undo with: pare undo .*pare rollback \d{8}-/,
  );
  assert.deepEqual(bytesOf(path), trimmed);
});

Deno.test("rollback says when it sets later work aside, and that work is in its own snapshot", async () => {
  using home = scratch();
  const { path } = workingSession(home), { snapshot } = await trimInPlace(home, path);
  Deno.writeTextFileSync(path, `{"type":"later"}\n`, { append: true });
  const undo = await pareJson(["rollback", snapshot], { home });
  assert.match(undo.warnings[0], /changed since that edit/);
  await pareJson(["rollback", undo.snapshot, "--to", "later.jsonl"], { home });
  assert.ok(home.read("later.jsonl").endsWith(`{"type":"later"}\n`));
});

Deno.test("rollback brings back a session whose folder is gone, with its permissions", async () => {
  using home = scratch();
  const { path, original } = workingSession(home);
  Deno.chmodSync(path, 0o640);
  const { snapshot } = await trimInPlace(home, path);
  Deno.removeSync(home.join(".claude"), { recursive: true });
  assert.equal((await pareJson(["rollback", snapshot], { home })).snapshot, null);
  assert.deepEqual(bytesOf(path), original);
  assertMode(path, 0o640);
});

Deno.test("rollback refuses a session that is open in its agent", async () => {
  using home = scratch();
  const { path, id } = workingSession(home), { snapshot } = await trimInPlace(home, path), trimmed = bytesOf(path);
  home.write(".claude/sessions/1.json", JSON.stringify({ pid: Deno.pid, sessionId: id }));
  await refused(home, ["rollback", snapshot], /open in Claude Code/);
  assert.deepEqual(bytesOf(path), trimmed);
});

Deno.test("one of excise's snapshots goes back where its log says, by path or by id", async () => {
  using home = scratch();
  const { path, id, original } = workingSession(home), name = `${id}/2026-06-01T09-00-00.000Z`;
  const archive = home.write(`.excise/snapshots/${name}.jsonl.gz`, gzipSync(original));
  await refused(home, ["rollback", archive], /--to PATH/);
  home.write(".excise/edit_log.jsonl", `${JSON.stringify({ snapshot: name, source_path: path })}\n`);
  for (const query of [archive, name]) {
    Deno.writeTextFileSync(path, "spoilt");
    await pareJson(["rollback", query], { home });
    assert.deepEqual(bytesOf(path), original);
  }
});

Deno.test("a snapshot that is cut short, altered, empty or not gzip replaces nothing", async () => {
  using home = scratch();
  const { path, original } = workingSession(home), whole = gzipSync(original);
  const altered = whole.map((byte, at) => at === whole.length - 6 ? byte ^ 1 : byte);
  for (const bytes of [whole.subarray(0, -1), whole.subarray(0, 500), altered, new Uint8Array(), original]) {
    await refused(home, ["rollback", home.write("bad.gz", bytes), "--to", path], /bad.gz is not a whole gzip file/);
  }
  assert.deepEqual([bytesOf(path), home.files(".claude").length, await snapshots(home)], [original, 1, []]);
});

Deno.test("an unknown id, an ambiguous one and a folder as the target each get a clear error", async () => {
  using home = scratch();
  const { snapshot } = await trimInPlace(home, workingSession(home).path);
  await trimInPlace(home, workingSession(home).path);
  await refused(home, ["rollback", "nothing"], /no snapshot matches "nothing"/);
  await refused(home, ["rollback", "0"], /ambiguous/);
  await refused(home, ["rollback", snapshot, "--to", home.path], /is a folder/);
  await refused(home, ["rollback"], /needs an ID/);
});

Deno.test("a snapshot or a log in a newer format is refused, and a torn log entry is passed over", async () => {
  using home = scratch();
  const { path } = workingSession(home), log = home.join(STATE, "edit-log.jsonl");
  home.write(`${STATE}/edit-log.jsonl`, `{"version":1,"eve`);
  await trimInPlace(home, path);
  assert.equal(JSON.parse(Deno.readTextFileSync(log).split("\n")[1]).event, "edit");

  const [{ snapshot_path }] = await snapshots(home);
  const newer = Buffer.from(bytesOf(snapshot_path)).toString("latin1").replace(`"version":1`, `"version":2`);
  await refused(home, ["rollback", home.write("newer.gz", Buffer.from(newer, "latin1"))], /format version 2/);
  Deno.writeTextFileSync(log, `{"version":2}\n`, { append: true });
  await refused(home, ["trim", workingSession(home).path, "--in-place"], /format version 2.*\n.*pare update/);
});

Deno.test("a new snapshot prunes those over 30 days old, and their sessions still recall", async () => {
  using home = scratch();
  const [recalled, forked, deleted, recent] = [0, 1, 2, 3].map(() => workingSession(home).path);
  const fork = (await pareJson(["trim", forked], { home })).new_path;
  for (const path of [recalled, forked, deleted, recent]) await trimInPlace(home, path);
  for (const path of [forked, deleted, recent]) Deno.removeSync(path);
  for (const { path, snapshot_path } of await snapshots(home)) {
    const then = new Date(Date.now() - (path === recent ? 29 : 31) * 86_400_000);
    Deno.utimeSync(snapshot_path, then, then);
  }
  const leftByAnEdit = async () => {
    await pareJson(["rollback", home.write("x.gz", gzipSync("x")), "--to", home.write("x", "")], { home });
    return (await snapshots(home)).map(({ path }: { path: string }) => path).filter((path: string) =>
      path.endsWith("l")
    );
  };
  assert.deepEqual(await leftByAnEdit(), [recent]);
  await pareJson(["recall", referencesIn(fork)[0], referencesIn(recalled)[0]], { home });
});
