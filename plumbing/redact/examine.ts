import { agentOfLines } from "../read/read_session.ts";
import type { Occurrence, SecretFinder } from "../secrets/secret_finder.ts";
import { Content } from "./content.ts";
import { type MaskedSession, maskSession } from "./mask_session.ts";
import { masksOf, type Patch } from "./patches.ts";
import type { TracedFile } from "./traced_files.ts";

/** What a file holds of the secrets, and what it takes to mask them. */
export interface Examination {
  readonly occurrences: readonly Occurrence[];
  /** Why the file is left as it is. */
  readonly obstacle?: "database" | "setting" | "binary";
  readonly patches: readonly Patch[];
  readonly masked?: MaskedSession;
}

export async function examine(
  content: Content,
  { path, maskable }: TracedFile,
  finder: SecretFinder,
): Promise<Examination> {
  const { source, kind } = content, occurrences = finder.findIn(source);
  const left = (obstacle?: Examination["obstacle"]): Examination => ({ occurrences, obstacle, patches: [] });
  if (!occurrences.length) return left();
  if (kind === "database") return left(kind);
  if (!maskable) return left("setting");
  if (kind === "binary") return left(kind);
  const masks = masksOf(source, occurrences), agent = agentOfLines(source, path);
  const masked = agent && await maskSession({ agent, path, source }, masks, finder);
  return { occurrences, patches: masked?.patches ?? masks, masked };
}
