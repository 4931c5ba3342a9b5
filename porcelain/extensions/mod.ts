import { quote } from "shlex";
import { shellCommand } from "../../plumbing/agents/shell_command.ts";
import { VERSION } from "../version.ts";
import claudeBuiltIn from "./claude/built_in.js" with { type: "text" };
import claudeClient from "./claude/client.js" with { type: "text" };
import claudeCompact from "./claude/compact.js" with { type: "text" };
import claudeOrders from "./claude/orders.js" with { type: "text" };
import claudeRegister from "./claude/register.js" with { type: "text" };
import nodeModule from "./node.js" with { type: "text" };
import opencodeModule from "./opencode/pare.js" with { type: "text" };
import piCompactions from "./pi/compactions.js" with { type: "text" };
import piEntries from "./pi/entries.js" with { type: "text" };
import piPare from "./pi/pare.js" with { type: "text" };
import piSummary from "./pi/summary.js" with { type: "text" };
import piWhen from "./pi/when.js" with { type: "text" };
import shared from "./shared.js" with { type: "text" };

/** Texts by their paths in an extension's folder. */
export type Files = Readonly<Record<string, string>>;

const ABOUT = {
  name: "pare",
  version: VERSION,
  description: "Keeps a record beside each summary, and recalls the rest",
};
/** Seconds. Codex would wait ten minutes. */
const HOOK_TIMEOUT = 30;

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Each takes the text of the shared module, and the shell words that run pare. */
const FILES: Readonly<Record<string, (module: string, pare: string) => Files>> = {
  claude: (module) => ({
    ".claude-plugin/plugin.json": json(ABOUT),
    ".claude-plugin/marketplace.json": json({
      name: "pare",
      owner: { name: "pare" },
      plugins: [{ name: "pare", source: "./" }],
    }),
    "hooks/hooks.json": json({ modules: ["../claude/register.js"] }),
    "claude/built_in.js": claudeBuiltIn,
    "claude/client.js": claudeClient,
    "claude/compact.js": claudeCompact,
    "claude/orders.js": claudeOrders,
    "claude/register.js": claudeRegister,
    "shared.js": module,
  }),
  pi: (module) => ({
    "package.json": json({ ...ABOUT, type: "module", pi: { extensions: ["./pi/pare.js"] } }),
    "pi/compactions.js": piCompactions,
    "pi/entries.js": piEntries,
    "pi/pare.js": piPare,
    "pi/summary.js": piSummary,
    "pi/when.js": piWhen,
    "node.js": nodeModule,
    "shared.js": module,
  }),
  opencode: (module) => ({
    "package.json": json({ ...ABOUT, type: "module" }),
    "opencode/pare.js": opencodeModule,
    "node.js": nodeModule,
    "shared.js": module,
  }),
  codex: (_, pare) => {
    const hook = { type: "command", command: `${pare} answer-hook codex`, timeout: HOOK_TIMEOUT };
    return {
      ".codex-plugin/plugin.json": json(ABOUT),
      ".agents/plugins/marketplace.json": json({
        name: "pare",
        plugins: [{ name: "pare", source: { source: "local", path: "./" } }],
      }),
      "hooks/hooks.json": json({
        hooks: {
          // A limit of 0 is none: pare keeps to a budget of its own.
          SessionStart: [{ matcher: "compact|resume", hooks: [{ ...hook, additionalContextLimit: 0 }] }],
          UserPromptSubmit: [{ hooks: [hook] }],
        },
      }),
    };
  },
};

/** The files of an agent's extension, for a pare that `command` starts. `bin/pare` is a program. */
export function extensionFiles(agent: string, folder: string, command: readonly string[]): Files {
  const module = shared.replace('["pare" /* as installed */]', () => JSON.stringify(command));
  const windows = Deno.build.os === "windows";
  const pare = windows ? shellCommand({ argv: command }, undefined, "powershell") : quote(`${folder}/bin/pare`);
  return { ...FILES[agent](module, pare), "bin/pare": shim(command) };
}

/** Stands in for pare where that is not on the PATH. If pare has moved, it looks there after all, past other shims. */
function shim(command: readonly string[]): string {
  return `#!/bin/sh
[ ! -x ${quote(command[0])} ] || exec ${command.map(quote).join(" ")} "$@"
IFS=:
for folder in $PATH; do
  [ -f "$folder/../hooks/hooks.json" ] || [ -f "$folder/../shared.js" ] || [ ! -x "$folder/pare" ] || exec "$folder/pare" "$@"
done
echo "pare: it has moved or is gone. Run \\\`pare setup\\\` again." >&2
exit 1
`;
}
