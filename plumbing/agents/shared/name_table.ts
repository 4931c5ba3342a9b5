/** A table that is written by meaning, `{ read: ["Read", "View"] }`, for looking up by name. */
export function nameTable<Meaning extends string>(
  names: Partial<Record<Meaning, readonly string[]>>,
): ReadonlyMap<unknown, Meaning> {
  const table = new Map<unknown, Meaning>();
  for (const meaning in names) for (const name of names[meaning]!) table.set(name, meaning);
  return table;
}
