import { SourceFinder } from "../archive/find_sources.ts";
import { addReferences, mayHoldReferences, type References } from "../archive/references_in.ts";
import { logOf } from "../log/find_logs.ts";
import { type Item, threadItems } from "../log/items.ts";
import { threadPlaces } from "../model/bodies.ts";
import type { Fault } from "../model/fault.ts";
import type { Session } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { listed } from "../model/text.ts";
import { knownHome } from "../storage/user_folders.ts";
import { referencesOutsideLogs } from "./unfold.ts";

/** A warning for each log, list or stub that a resume sends, and that offers references which cannot be recalled. */
export async function deadReferences(session: Session, settings?: FolderSettings): Promise<Fault[]> {
  // Without a home folder, there is nowhere to look for a source.
  if (knownHome() === undefined) return [];
  const logs = threadItems(session).filter(({ step }) => step), offers = new Map<Item, string[]>();
  for (const item of logs) {
    const log = logOf(session, item.step!);
    if (log) offers.set(item, [...new Set([...log.recalls, ...log.references])]);
  }
  for (const place of threadPlaces(session).filter(({ block }) => mayHoldReferences(block))) {
    offers.set({ place }, referencesOutsideLogs(session, place));
  }
  const references: References = new Map();
  for (const offered of offers.values()) addReferences(references, offered.join(" "));
  const dead = new Set((await new SourceFinder({ settings }).resolve(session, references)).dead), faults: Fault[] = [];
  for (const [{ place: { message, at } }, offered] of offers) {
    const lost = offered.filter((reference) => dead.has(reference));
    if (!lost.length) continue;
    const text = `${listed(lost, 1)} cannot be recalled: the source is gone or has changed`;
    faults.push({ code: "dead-reference", severity: "warning", index: message.index, block: at, message: text });
  }
  return faults.sort((a, b) => a.index - b.index);
}
