import type { Entry } from "../listing/entry.ts";

/**
 * Search results without the sessions whose successor was found too. That takes the best place among them. A source
 * stays if only it was found, since its fork may have folded the words away.
 */
export function oneForEachLineage<Found extends Entry>(entries: readonly Found[]): Found[] {
  const byId = new Map<string | null, Found>(entries.map((entry) => [entry.session_id, entry]));
  const endOf = (entry: Found): Found => {
    // Files that were edited by hand can name each other. A set is iterated as it grows, and takes none twice.
    const chain = new Set([entry]);
    for (const member of chain) chain.add(byId.get(member.superseded_by) ?? member);
    return [...chain].at(-1)!;
  };
  return [...new Set(entries.map(endOf))];
}
