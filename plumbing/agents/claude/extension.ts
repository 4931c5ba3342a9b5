import { asObjects } from "../../jsonl/json.ts";
import type { Checks, Extension, Obstacle } from "../../model/extension.ts";
import { absolute } from "../../storage/paths.ts";
import { restoredSettings } from "../shared/restored_settings.ts";
import { compactor } from "./compactor.ts";
import type { Facts } from "./describe.ts";
import { currentConfig } from "./folders.ts";
import type { Links } from "./link.ts";

const PLUGIN = "pare@pare";
/** The first version in which a mod can ask for the session's file. */
const OLDEST = "2.1.326";
/** Told only to initialise, the client loads its plugins, and then ends without a prompt. */
const START_ONLY =
  "claude -p --input-format stream-json --output-format stream-json --verbose --no-session-persistence --strict-mcp-config";
const INITIALISE = JSON.stringify({ type: "control_request", request_id: "1", request: { subtype: "initialize" } });

export const extension: Extension<Facts, Links> = {
  gives: [
    "Every compaction keeps Claude's own summary and pare's record: prompts, answers and logs of the steps.",
    "pare also compacts a large context when that pays: with no model call after a break, and between turns with a " +
    'summary written in the background. The setting "compact.when": "full" turns that off.',
    "The model recalls folded steps through a tool that needs no permission.",
    "/pare shows where the context goes, /pare trim compacts with no model call, and /pare undo takes a compaction back.",
  ],
  otherwise: [
    "Type `! pare trim` in Claude Code, and then `/resume ID` with the id that it prints.",
    "To let the model recall without asking, allow this one rule in /permissions: Bash(pare recall *)",
  ],
  hasRecallTool: true,
  settingsFile: () => absolute(currentConfig(), "settings.json"),
  installing: (folder) => [["plugin", "marketplace", "add", folder], ["plugin", "install", PLUGIN]],
  removing: () => [["plugin", "uninstall", PLUGIN], ["plugin", "marketplace", "remove", "pare"]],
  restored: (text, before) => restoredSettings(["enabledPlugins", "extraKnownMarketplaces"], text, before),
  check,
  compactor,
};

async function check({ output, loads }: Checks): Promise<Obstacle | undefined> {
  const version = /\d+\.\d+\.\d+/.exec(await output({ argv: ["claude", "--version"] }))?.[0];
  if (version && version.localeCompare(OLDEST, "en", { numeric: true }) < 0) {
    return { cause: `version ${version} is too old: pare's mod needs ${OLDEST}`, hint: "Run `claude update`." };
  }
  const until = (line: string): boolean => line.includes('"control_response"');
  if (await loads({ argv: START_ONLY.split(" "), input: [INITIALISE], until })) return undefined;
  const listed = await output({ argv: ["claude", "plugin", "list", "--json"] });
  const plugin = asObjects(listed.startsWith("[") ? JSON.parse(listed) : []).find(({ id }) => id === PLUGIN);
  if (!plugin) return { cause: "it does not list the plugin", hint: "Run `pare setup claude`." };
  if (plugin.enabled === false) {
    return { cause: "the plugin is disabled", hint: `Run \`claude plugin enable ${PLUGIN}\`.` };
  }
  return {
    cause: "it does not load mods here",
    hint: "The settings `disableAllHooks` and `allowManagedModsOnly` forbid them.",
  };
}
