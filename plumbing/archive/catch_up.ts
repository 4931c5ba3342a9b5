import { locateSessions } from "../find/find_session.ts";
import type { SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import type { SourceState } from "../recall/find_sources.ts";
import { isSameSession, sourceWithId } from "../recall/holdings.ts";
import { resolveReferences } from "../recall/resolve_references.ts";
import { lockState } from "../storage/state_folder.ts";
import { adopt } from "./adopt.ts";
import { findStrays, type StraySearch } from "./find_strays.ts";
import { type HolderNeeds, survey } from "./survey.ts";

/** A session that was adopted, or would be. */
export interface Adoption extends HolderNeeds {
  /** In a dry run, what its references lead to. Some of that may have no snapshot yet. */
  readonly unkept: readonly SourceState[];
}

export interface CaughtUp {
  readonly adoptions: readonly Adoption[];
  /** As in `Strays`. */
  readonly until: number;
  readonly isComplete: boolean;
}

/** Every session that may need something, whatever narrows the command at hand. */
export async function locateAll(settings: FolderSettings = {}): Promise<SessionFile[]> {
  const usual = await locateSessions({ settings: { ...settings, projectsDir: undefined } });
  return settings.projectsDir === undefined ? usual : [...usual, ...await locateSessions({ settings })];
}

/** Adopts the sessions whose references the log does not account for. Nothing may be freed before this is complete. */
export async function catchUp(
  search: StraySearch,
  { settings, dryRun }: { settings?: FolderSettings; dryRun?: boolean },
): Promise<CaughtUp> {
  const located = await locateAll(settings), { log, needs, snapshots } = survey(located);
  const ids = new Set(snapshots.map(({ id }) => id));
  const whole = needs.filter(({ sources }) => sources.every((id) => ids.has(id) || sourceWithId(id)));
  const { strays, until, isComplete } = await findStrays(located, log, whole, search), adoptions: Adoption[] = [];
  for (const { file: holder, references } of strays) {
    search.signal?.throwIfAborted();
    const { sources: unkept } = await resolveReferences(holder, references, settings);
    if (!unkept.length) continue;
    const known = needs.find((need) => isSameSession(need.holder, holder))?.sources;
    if (unkept.every(({ snapshot }) => snapshot && known?.includes(snapshot.replaces ?? snapshot.id))) continue;
    if (dryRun) {
      adoptions.push({ holder, sources: unkept.flatMap(({ snapshot }) => snapshot?.id ?? []), unkept });
      continue;
    }
    using _lock = await lockState();
    adoptions.push({ holder, sources: (await adopt(holder, references, settings)).sources, unkept: [] });
  }
  return { adoptions, until, isComplete };
}
