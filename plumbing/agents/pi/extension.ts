import type { Checks, Extension, Obstacle } from "../../model/extension.ts";
import { absolute } from "../../storage/paths.ts";
import { restoredSettings } from "../shared/restored_settings.ts";
import { compactor } from "./compactor.ts";
import type { Facts } from "./describe.ts";
import { agentFolder } from "./folders.ts";
import type { Links } from "./link.ts";

export const extension: Extension<Facts, Links> = {
  gives: [
    "Every compaction keeps Pi's own summary and the record: prompts and answers word for word, and logs of the steps.",
    "After a break that has let the cache expire, a large context is trimmed before your prompt is sent, with no model call.",
    "Once it pays, the model writes a summary in the background, and the next prompt compacts. You do not wait for it.",
    `pare starts neither if Pi's automatic compaction is off, or with the setting "compact.when": "full".`,
    "The model recalls folded steps through a tool.",
    "/pare shows where the context goes, /pare trim compacts with no model call, and /pare undo takes a compaction back.",
  ],
  otherwise: ["Type `!pare trim` in Pi, and then choose the fork in /resume."],
  hasRecallTool: true,
  settingsFile: () => absolute(agentFolder(), "settings.json"),
  installing: (folder) => [["install", folder]],
  removing: (folder) => [["remove", folder]],
  restored: (text, before) => restoredSettings(["packages"], text, before),
  check,
  compactor,
};

async function check({ loads }: Checks): Promise<Obstacle | undefined> {
  if (await loads({ argv: ["pi", "--mode", "rpc", "--no-session"], env: { PI_OFFLINE: "1" } })) return undefined;
  return {
    cause: "it does not load the extension",
    hint: "Start `pi` to see why, and check `pi list` and `pi config`.",
  };
}
