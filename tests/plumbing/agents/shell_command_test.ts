import assert from "node:assert/strict";
import { shellCommand, shellWord } from "../../../plumbing/agents/shell_command.ts";
import { type Shell, userShell } from "../../../plumbing/agents/user_shell.ts";
import { claude } from "../../support/dialects/claude.ts";
import { has, lacks } from "../../support/lacks.ts";
import { pare, run, shell, succeeded } from "../../support/run_pare.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { install, workingStory } from "../../support/story.ts";
import { denoCommand } from "../../support/with_client.ts";

const WORDS = ["plain", "two words", "@32", "5,7", "-a.b", "it's ‘so’ $HOME `id`", "a&b|c^(d)", "界😀", "C:\\a b\\"];
const WITH_CONTROLS = "a\x1b[31m'\"$x\n\u009b";

/** Each shell that this system has is given lines as a person would paste them. */
const SHELLS: { name: Shell; program: string; words: string[]; paste: typeof shell }[] = [
  { name: "posix", program: "bash", words: [...WORDS, '"%OS%"', WITH_CONTROLS], paste: shell },
  {
    name: "powershell",
    program: "pwsh",
    words: [...WORDS, '"%OS%"', WITH_CONTROLS],
    paste: (line, options) => {
      const env = { ...options?.env, POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
      const encoded = Buffer.from(line, "utf16le").toString("base64");
      return run("pwsh", ["-NoProfile", "-EncodedCommand", encoded], { ...options, env });
    },
  },
  { name: "cmd", program: "cmd", words: [...WORDS, 'say "a&b"'], paste: shell },
];

function reporter(home: Scratch): string[] {
  const report = `JSON.stringify([Deno.args, [...Deno.readDirSync(".")][0].name, ...["A", "B"].map(Deno.env.get)])`;
  return denoCommand(home.write("report.js", `console.log(${report});`));
}

// A system that lacks one of these shells is never given a line for it.
for (const { name, program, words, paste } of SHELLS.filter(({ name }) => name !== "cmd" || has("cmd"))) {
  const ignore = lacks(program);

  Deno.test(`${name}: a launch gets its words, folder and variables as they are`, { ignore }, async () => {
    using home = scratch();
    const folder = "Jo's [work] & $co";
    home.write(`${folder}/here`, "");
    const launch = { argv: [...reporter(home), ...words], env: { B: null, C: null, A: "x & (y) $z" } };
    const line = shellCommand(launch, home.join(folder), name);
    assert.doesNotMatch(line, /\p{Cc}/u);
    const report = JSON.parse(succeeded(await paste(line, { home, env: { B: "set" } })));
    assert.deepEqual(report, [words, "here", "x & (y) $z", null]);
    assert.equal((await paste(shellCommand(launch, home.join("gone"), name), { home })).stdout, "");
  });

  Deno.test(`${name}: the pipeline of --explain carries a note`, { ignore }, async () => {
    using home = scratch();
    const note = `Don't say "a & b" | 100% (界) \\`, options = { home, env: { PARE_SHELL: name } };
    const { path } = install(home, claude, workingStory(3));
    const line = succeeded(await pare(["cut", "--turn", "1", "--note", note, path, "--explain"], options));
    const fork = JSON.parse(succeeded(await paste(line, options))).new_path;
    assert(Deno.readTextFileSync(fork).includes(JSON.stringify(note).slice(1, -1)));
  });
}

Deno.test("cmd is not left to expand a variable in a word", () => {
  assert.equal(shellWord("50%OS%", "cmd"), '"50"^%"OS"^%""');
});

Deno.test("the shell is told by the variables that it sets", () => {
  const system =
    "C:\\Program Files\\WindowsPowerShell\\Modules;C:\\Windows\\system32\\WindowsPowerShell\\v1.0\\Modules";
  const own = `C:\\Users\\Jo\\Documents\\PowerShell\\Modules;${system}`;
  const cases = [
    ["linux", {}, "posix"],
    ["darwin", { SHELL: "/usr/local/bin/pwsh" }, "powershell"],
    ["windows", { PSModulePath: own }, "powershell"],
    ["windows", { PSModulePath: own, PROMPT: "$P$G" }, "powershell"],
    ["windows", { PSModulePath: system, PROMPT: "$P$G" }, "cmd"],
    ["windows", { PSModulePath: own, MSYSTEM: "MINGW64" }, "posix"],
    ["windows", { PSModulePath: own, PARE_SHELL: "cmd" }, "cmd"],
  ] as const;
  for (const [os, variables, expected] of cases) assert.equal(userShell((name) => variables[name], os), expected);
});

Deno.test("in PowerShell, a command that may have lost its index says why", async () => {
  for (const args of [["read", "--at"], ["cut", "1e0a84da"], ["cut"]]) {
    assert.match((await pare(args, { env: { PARE_SHELL: "powershell" } })).stderr, /quote an index: '@32'/);
    assert.doesNotMatch((await pare(args)).stderr, /PowerShell/);
  }
});
