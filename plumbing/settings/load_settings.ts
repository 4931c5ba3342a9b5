import type { Checked } from "./check_entries.ts";
import { findProjectFile, findUserFile, type SettingsFile } from "./find_file.ts";
import type { CompactSettings, Settings } from "./settings.ts";

const READING_WIDTH = 100;
const COMPACT: CompactSettings = { share: 0.25, when: "pays", summary: true };

/**
 * The user's `pare/config.jsonc`, overridden key by key by the `.pare.jsonc` of the project that holds `cwd`. Throws a
 * `PareError` with the file, line and key of a mistake. With neither file there, no parser is loaded.
 */
export async function loadSettings(cwd: string = Deno.cwd()): Promise<Settings> {
  const { settings: user } = await read(findUserFile("pare/config.jsonc"));
  const { settings: project, warnings } = await read(findProjectFile(".pare.jsonc", cwd));
  return {
    claude: user.claude ?? {},
    readingWidth: project.readingWidth ?? user.readingWidth ?? READING_WIDTH,
    trim: { ...user.trim, ...project.trim },
    compact: { ...COMPACT, ...user.compact, ...project.compact },
    llm: { user: user.llm, project: project.llm, cwd },
    warnings,
  };
}

async function read(file: SettingsFile | undefined): Promise<Checked> {
  return file ? (await import("./read_jsonc.ts")).readJsonc(file) : { settings: {}, warnings: [] };
}
