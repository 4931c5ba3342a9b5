import type { FolderSettings } from "../../plumbing/model/store.ts";
import { loadSettings } from "../../plumbing/settings/load_settings.ts";
import type { Settings } from "../../plumbing/settings/settings.ts";
import { warn } from "../output/notify.ts";
import { splitProjectsDir } from "./split_projects_dir.ts";

let loaded: Promise<Settings & FolderSettings> | undefined;

/** The settings, with `--projects-dir`. They are read once, so that what they had to ignore is said once on stderr. */
export function currentSettings(): Promise<Settings & FolderSettings> {
  return loaded ??= loadSettings().then((settings) => {
    settings.warnings.forEach(warn);
    return { ...settings, projectsDir: splitProjectsDir(Deno.args).projectsDir };
  });
}
