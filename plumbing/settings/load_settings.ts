import type { Checked } from "./check_entries.ts";
import { findProjectFile, findUserFile, type SettingsFile } from "./find_file.ts";
import type { CompactSettings, LlmSettings, Settings } from "./settings.ts";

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

/**
 * The `llm` settings in force, with `excise.toml` serving where there is no `llm` section. The warnings are only those
 * of `excise.toml`.
 */
export async function loadLlmSettings(settings: Settings): Promise<{ llm: LlmSettings; warnings: string[] }> {
  const { user, project, cwd } = settings.llm;
  // No project's file hides the user's excise.toml: that too would change where text is sent.
  const own = await readToml(user ? undefined : findUserFile("excise/excise.toml"));
  const cloned = await readToml(user ?? project ? undefined : findProjectFile("excise.toml", cwd));
  return {
    llm: { ...own.settings.llm, ...user, ...cloned.settings.llm, ...project },
    warnings: [...own.warnings, ...cloned.warnings],
  };
}

async function readToml(file: SettingsFile | undefined): Promise<Checked> {
  return file ? (await import("./read_excise_toml.ts")).readExciseToml(file) : { settings: {}, warnings: [] };
}
