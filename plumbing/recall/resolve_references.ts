import { PareError } from "../errors.ts";
import type { SessionFile } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { readSession } from "../read/read_session.ts";
import { findSources, hasRange, type SourceState } from "./find_sources.ts";
import { isSameSession } from "./holdings.ts";
import { hasBlock, isRange, type References } from "./references_in.ts";

/** Where a session's references lead. */
export interface Resolution {
  /** The states of other sessions, and the earlier states of this one, that some of them point into. */
  readonly sources: SourceState[];
  /** Those that lead nowhere, in full: `479358:812kqz`. */
  readonly dead: string[];
}

interface Fit {
  readonly sources: SourceState[];
  readonly missing: string[];
}

/** Follows the references of `holder` by their checks, and reads only the lines that they name. */
export async function resolveReferences(
  holder: SessionFile,
  references: References,
  settings?: FolderSettings,
): Promise<Resolution> {
  const sources: SourceState[] = [], dead: string[] = [];
  for (const [tag, rests] of references) {
    const fits: Fit[] = [];
    for (const states of await findSources(tag, { holder, settings })) fits.push(await fitOf(states, [...rests]));
    const fewest = Math.min(rests.size, ...fits.map(({ missing }) => missing.length));
    const best = fits.filter(({ missing }) => missing.length === fewest);
    sources.push(...best.flatMap((fit) => fit.sources));
    for (const rest of best[0]?.missing ?? rests) dead.push(`${tag}:${rest}`);
  }
  return { sources: sources.filter((source) => !isSameSession(source, holder)), dead };
}

/** Which of one session's states the references point into. */
async function fitOf(states: readonly SourceState[], rests: readonly string[]): Promise<Fit> {
  const sources: SourceState[] = [];
  let missing = [...rests];
  for (const state of states) {
    if (!missing.length) break;
    const indices = new Set(missing.map((rest) => parseInt(rest)));
    const session = await readSession(state, { only: (index) => indices.has(index) }).catch(unlessUnreadable);
    if (!session) continue;
    const isHere = (rest: string): boolean => {
      if (!isRange(rest)) return hasBlock(session, rest);
      if (states.some((other) => hasRange(other, rest))) return hasRange(state, rest);
      return Number(rest.split("-")[1]) < session.messages.length;
    };
    const left = missing.filter((rest) => !isHere(rest));
    if (left.length < missing.length) sources.push(state);
    missing = left;
  }
  return { sources, missing };
}

function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof PareError)) throw error;
}
