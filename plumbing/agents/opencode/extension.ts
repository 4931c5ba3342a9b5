import type { Checks, Extension, Obstacle } from "../../model/extension.ts";
import { absolute, join } from "../../storage/paths.ts";
import { env, homeFolder } from "../../storage/user_folders.ts";
import { compactor, linkUncompacted } from "./compactor.ts";
import type { Facts } from "./describe.ts";

/** Keeps a check off the network, and out of the user's database. */
const QUIET = { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DB: ":memory:" };

export const extension: Extension<Facts> = {
  gives: [
    "OpenCode compacts when it does today, and writes its own summary. pare starts no compaction.",
    "Beside that summary the model gets the record: your prompts and its answers word for word, and logs of the steps.",
    "The model recalls folded steps through a tool.",
  ],
  otherwise: ["Type `!pare trim` in OpenCode, and then choose the fork in /sessions."],
  // A fork's logs call the shell, in which the plugin makes sure of a `pare`.
  hasRecallTool: false,
  settingsFile: () => join(configFolder(), "plugins", "pare.js"),
  loader: (folder) =>
    `export { default } from ${
      JSON.stringify(process.getBuiltinModule("node:url").pathToFileURL(join(folder, "opencode/pare.js")))
    };\n`,
  check,
  compactor,
  linkUncompacted,
};

function configFolder(): string {
  const usual = join(env("XDG_CONFIG_HOME") ?? join(homeFolder(), ".config"), "opencode");
  return absolute(env("OPENCODE_CONFIG_DIR") ?? usual);
}

async function check({ output, loads }: Checks): Promise<Obstacle | undefined> {
  // Only 2.x prints its name before its version. Each loads its plugins for these commands.
  const isVersion2 = (await output({ argv: ["opencode", "--version"], env: QUIET })).startsWith("opencode");
  const args = isVersion2 ? ["api", "--standalone", "get", "/api/agent"] : ["debug", "config"];
  if (await loads({ argv: ["opencode", ...args], env: QUIET })) return undefined;
  return {
    cause: "it does not load the plugin",
    hint: "Run `opencode upgrade`, and check that neither its settings nor OPENCODE_PURE switch plugins off.",
  };
}
