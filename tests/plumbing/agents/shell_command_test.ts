import assert from "node:assert/strict";
import { shellCommand, shellWord } from "../../../plumbing/agents/shell_command.ts";
import { shell } from "../../support/run_pare.ts";

Deno.test("a quoted word reaches a program as it is, and has no control character", async () => {
  for (const word of ["plain", "two words", `it's "$HOME" \`id\` \\`, "界😀", "a\x1b[31m'\n\u009b"]) {
    assert.doesNotMatch(shellWord(word, "linux"), /\p{Cc}/u);
    assert.equal((await shell(`printf %s ${shellWord(word, "linux")}`)).stdout, word);
  }
});

Deno.test("a launch on Windows is a line for PowerShell", () => {
  const launch = { argv: ["claude", "--resume", "1e0a"], env: { CLAUDE_CONFIG_DIR: "C:/Users/me/work" } };
  assert.equal(
    shellCommand(launch, "C:\\it's $here", "windows"),
    "Set-Location -LiteralPath 'C:\\it''s $here'; $env:CLAUDE_CONFIG_DIR = 'C:/Users/me/work'; claude --resume 1e0a",
  );
});
