import assert from "node:assert/strict";
import { lookupsOf } from "../../../plumbing/log/command/lookups_of.ts";
import { hasOwnStatus, roleOf } from "../../../plumbing/log/command/role_of.ts";
import { simpleCommands } from "../../../plumbing/log/command/simple_commands.ts";
import { entriesOf } from "../../../plumbing/log/entries_of.ts";
import { printLog } from "../../../plumbing/log/print_log.ts";
import { parseLog } from "../../../plumbing/log/parse_log.ts";
import { Shortener } from "../../../plumbing/log/shorten.ts";
import { wrapNote } from "../../../plumbing/model/note.ts";
import { threadSteps } from "../../../plumbing/model/steps.ts";
import { ALL_DIALECTS, claude, codex } from "../../support/dialects/mod.ts";
import { trimOf } from "../../support/forks.ts";
import { bash, edit, turn } from "../../support/story.ts";
import { calling, filler, logFor, logTexts, noise, withSession } from "./logs.ts";

Deno.test("all of a command decides whether it only reads", () => {
  const kinds = (command: string) => lookupsOf(simpleCommands(command)).map(({ kind }) => kind).join();
  assert.equal(kinds("cd src && nl -ba a.ts | sed -n '1,80p' 2>/dev/null"), "read");
  assert.equal(kinds(`rg -n 'a > b|$(c)' src; ls src; git diff main`), "search,list,diff");
  const writes = [
    "cat a.ts>b.ts",
    "cat a.ts &> b.ts",
    "cat > a.ts <<EOF\ncat b.ts\nEOF",
    "cat a.ts | tee b.ts",
    "cat a.ts\nrm a.ts",
    "cat `touch b.ts`",
    'cat "$(rm b.ts)"',
    "cat <(rm b.ts)",
    "sed -Ei.bak 's/a/b/' a.ts",
    "sed -n '1,5w b.ts' a.ts",
    "cat a.ts | sed -e p -e 's/a/b/w b.ts'",
    "cat a.ts | sort -o a.ts",
    "ls; uniq a.ts b.ts",
    "find . -name '*.o' -delete",
    "fd -e o -x rm",
    "git diff --output=a.patch main",
    "grep -n '<<<<<<< HEAD' a.ts\ngit checkout --theirs a.ts",
    'rg "1 << shift" src\nrm a.ts',
    "Get-ChildItem .\\src\\; Remove-Item a.ts",
    "sed -I '' 's/a/b/' a.ts",
  ];
  for (const command of writes) assert.equal(kinds(command), "", command);
});

Deno.test("an exit code is a command's own unless something after it can hide a failure", () => {
  const isOwn = (command: string) => hasOwnStatus(simpleCommands(command));
  const own = ["make", "cd a; CI=1 make 2>&1 && make test\n", "set -o pipefail; make | tail", "echo 'a|b'; make"];
  const hidden = ["make | tail", "make; echo done", "make || true", "make &", "make\nls", "sh -c 'make; ls'", "! make"];
  hidden.push("set +o pipefail; make | tail", "export OUT=$(npm test -s)");
  assert.deepEqual([own.filter(isOwn), hidden.filter(isOwn)], [own, []]);
});

Deno.test("a check is known by its program, and not by a word that it is given", () => {
  const role = (command: string) => roleOf(simpleCommands(command));
  assert.deepEqual(["CI=1 npm run test:unit", "cargo clippy", "./scripts/check.sh"].map(role), Array(3).fill("check"));
  for (const command of ["git log | grep -v _test", "mkdir build", `echo "git push"`]) assert(!role(command), command);
});

for (const dialect of ALL_DIALECTS) {
  const name = dialect.label ?? dialect.name;

  Deno.test(`${name}: success needs the command's own status`, async () => {
    const crash = `${noise(60)}\nSegmentation fault (core dumped)`;
    const log = await logFor([
      bash("make a 2>&1 | tail", crash),
      bash("make b", noise(60)),
      bash("make c", crash, true),
    ], dialect);
    assert.match(log, /\$ make a \| tail \(exit unknown\) → .*Segmentation fault/);
    assert.match(log, /\$ make b \(exit 0\)/);
    assert.match(log, /\$ make c \(failed\) → .*Segmentation fault/);
  });

  Deno.test(`${name}: a push at the end of a long command is named`, async () => {
    const files = Array.from({ length: 30 }, (_, n) => `src/components/part${n}.tsx`).join(" ");
    assert.match(await logFor([bash(`cat ${files} && git push --force`, noise(60))], dialect), /\$ .*git push --force/);
  });

  Deno.test(`${name}: an edit without a result is not called done, in any round`, () =>
    withSession(dialect, [turn("go", "done", [filler, edit("src/cart.ts")])], undefined, (session) => {
      threadSteps(session)[1].outputs = [];
      const step = threadSteps(session)[1],
        entries = entriesOf(session, [{ place: step.call!, step }]);
      const print = (some) => printLog(some.map((entry) => new Shortener().shorten(entry, { detail: 0 })));
      assert.match(print(parseLog(wrapNote(print(entries)))), /edit src\/cart\.ts \(no result\)/);
    }));
}

Deno.test("the excerpt of a failure leaves out the part that passed", async () => {
  const passed = Array.from({ length: 60 }, (_, n) => `ok  pkg/part${n}  ${n} passed`).join("\n");
  const log = await logFor([bash("go test ./... && go vet", `${passed}\nthe flag is unused`, true)]);
  assert.match(log, /\(failed\) → the flag is unused\n/);
});

/** Turns Codex's steps after the filler into scripts, each with what it printed. */
const scripts = (...steps: [string, string][]) => (records) => {
  const items = records.map(({ payload }) => payload),
    of = (type) => items.filter((item) => item.type === type).slice(1);
  const [calls, outputs] = [of("function_call"), of("function_call_output")];
  for (const [at, [input, printed]] of steps.entries()) {
    Object.assign(calls[at], { type: "custom_tool_call", name: "exec", input, arguments: undefined });
    const output = `Script completed\nWall time 1.0 seconds\nOutput:\n${printed}`;
    Object.assign(outputs[at], { type: "custom_tool_call_output", output });
  }
};
const scriptLog = (...steps: [string, string][]) => logFor(steps.map(() => bash("x", "")), codex, scripts(...steps));
const run = (cmd: string) => `tools.exec_command({ cmd: "${cmd}" })`;
const envelope = (output: string, status: object) => ({ chunk_id: "a", wall_time_seconds: 0.7, ...status, output });

Deno.test("a script that completes says nothing of its command, unless it prints the exit code", async () => {
  const log = await scriptLog(
    [`text((await ${run("cargo fmt --check")}).output)`, "Diff in src/cart.rs"],
    [`text(await ${run("cargo test")})`, JSON.stringify(envelope("4 passed", { exit_code: 0 }), null, 2)],
  );
  assert.match(log, /--check \(exit unknown\) → Diff in src\/cart\.rs\n.* cargo test \(exit 0\) → 4 passed\n/);
});

Deno.test("each of a script's envelopes is unwrapped, and one failure among them counts", async () => {
  const printed = JSON.stringify([envelope("first\n", { exit_code: 0 }), envelope("second\n", { exit_code: 2 })]);
  const log = await scriptLog([`text(await Promise.all([${run("date")}, ${run("id")}]))`, printed]);
  assert.match(log, /date; id \(failed\)[^]*first[^]*second/);
  assert.doesNotMatch(log, /wall_time|chunk_id/);
});

Deno.test("a script that reads a file and calls another tool is no read", async () => {
  const log = await scriptLog([`await ${run("cat a.ts")}; await tools.merge_pull({ number: 4 })`, noise(60)]);
  assert.match(log, /\$ cat a\.ts; merge_pull/);
});

Deno.test("a script's commands are named also where it has them in a list", async () => {
  const script =
    `for (const [, cmd] of [["a", "git status"], ["b", "cat a.ts"]]) text(await tools.exec_command({ cmd }))`;
  assert.match(await scriptLog([script, noise(60)]), /\$ git status; cat a\.ts; exec_command/);
});

Deno.test("a script's poll joins its command, however the script printed the process's id", async () => {
  for (
    const printed of ["SESSION_ID=4711", "still going as 4711", JSON.stringify(envelope("", { session_id: 4711 }))]
  ) {
    const log = await scriptLog(
      [`text(await ${run("cargo test")})`, printed],
      [
        `text(await tools.write_stdin({ session_id: 4711, chars: "" }))`,
        JSON.stringify(envelope("1 failed", { exit_code: 1 })),
      ],
    );
    assert.match(log, /\$ cargo test \(failed\)[^]*1 failed/, printed);
    assert.doesNotMatch(log, /exec session/);
  }
});

const patch = `tools.apply_patch("*** Begin Patch\\n*** Update File: cart.ts\\n@@\\n-a\\n+b\\n*** End Patch")`;

Deno.test("a script's patch has an outcome of its own", async () => {
  const caught = await scriptLog([`await ${patch}.catch(text)`, "Error: apply_patch verification failed: no lines"]);
  assert.match(caught, /edit cart\.ts \(failed\)/);
  assert.doesNotMatch(caught, /Files edited/);
  const failing = JSON.stringify(envelope("1 failed", { exit_code: 1 }));
  const applied = await scriptLog([`await ${patch}; text(await ${run("cargo test")})`, failing]);
  assert.match(applied, /edit cart\.ts(?! \()[^]*cargo test \(failed\)[^]*Files edited: cart\.ts/);
});

Deno.test("a patch that Codex refuses in any words is not called done", async () => {
  const refused = (records) => {
    records.findLast(({ payload }) => payload.type === "custom_tool_call_output").payload.output = "Blocked by a hook.";
  };
  const log = await logFor([edit("src/cart.ts")], codex, refused);
  assert.match(log, /edit src\/cart\.ts \(failed\)/);
  assert.doesNotMatch(log, /Files edited/);
});

Deno.test("a script is no read if it applies a patch that it has built", async () => {
  assert.match(
    await scriptLog([`await tools.apply_patch(p); await ${run("cat a.ts")}`, noise(60)]),
    /\$ .*apply_patch/,
  );
});

Deno.test("a script that also updates the plan is told by its work", async () => {
  const plan = "await tools.update_plan({ plan: [] })";
  assert.match(await scriptLog([`${plan}; await ${run("git push")}`, noise(60)], [plan, "{}"]), /\$ git push/);
});

Deno.test("the same check in two folders is two checks", async () => {
  const log = await logFor([bash("cd web && npm test", noise(60), true), bash("cd api && npm test", noise(60))]);
  assert.match(log, /cd web && npm test \(failed\)[^]*Last check: \$ cd api && npm test \(exit 0\)/);
  const script = `await tools.exec_command({ cmd: "npm test", workdir: "/src/web" })`;
  assert.match(await scriptLog([script, noise(60)]), /cd web && npm test/);
});

Deno.test("a command that printed something before it went to the background has not succeeded", async () => {
  const moved = (records) => {
    records.findLast(({ toolUseResult }) => toolUseResult).toolUseResult = { backgroundTaskId: "b1" };
  };
  assert.match(await logFor([bash("make", noise(60))], claude, moved), /\$ make \(in background: b1\)/);
});

const STARTED = "Command running in background with ID: b1. Output is being written to: /tmp/b1";

Deno.test("a poll in a later turn is named after its command, and has its exit code", () => {
  const ended = "<status>completed</status>\n\n<exit_code>3</exit_code>\n\n<stdout>\nno luck\n</stdout>";
  const story = [
    turn("go", "started", [filler, bash("make", STARTED)]),
    turn("and?", "no", [filler, bash("poll", ended)]),
  ];
  return withSession(claude, story, calling("poll", "BashOutput", { bash_id: "b1" }), async (session) => {
    const [first, second] = logTexts((await trimOf(session, { keep: 0 })).session);
    assert.match(first, /\$ make \(in background: b1\)/);
    assert.match(second, /\$ make \(failed\) → no luck/);
  });
});

Deno.test("a command that was stopped has not succeeded", async () => {
  const log = await logFor(
    [bash("make", STARTED), bash("kill", "Stopped.")],
    claude,
    calling("kill", "TaskStop", { task_id: "b1" }),
  );
  assert.match(log, /\$ make \(stopped\)/);
});

Deno.test("a log of version 1 is read without the claims that it made up", () => {
  const old = [
    "pare folded 4 steps into this log. They did run. `pare recall 123456:4abc` prints one whole.",
    "4abc $ make → no errors",
    "6def $ git push (failed) → rejected | try again",
    "8ghi $ npm start → (still running)",
    "9jkl edit src/a.ts +2 → const a = 1",
    "12mno answered → It is done",
  ].join("\n");
  const shortener = new Shortener(false);
  assert.deepEqual(printLog(parseLog(wrapNote(old)).map((entry) => shortener.shorten(entry, {}))).split("\n"), [
    "pare folded 4 steps.",
    "123456:4abc $ make",
    "6def $ git push (failed) → rejected … try again",
    "8ghi $ npm start",
    "9jkl edit src/a.ts +2 → const a = 1",
    "12mno you answered: It is done",
  ]);
});
