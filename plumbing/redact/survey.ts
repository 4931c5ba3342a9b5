import { fileError } from "../errors.ts";
import { agentOfLines } from "../read/read_session.ts";
import type { Occurrence, SecretFinder } from "../secrets/secret_finder.ts";
import { exists } from "../storage/paths.ts";
import { Content } from "./content.ts";
import { type MaskedSession, maskSession } from "./mask_session.ts";
import { masksOf, type Patch } from "./patches.ts";
import type { TracedFile } from "./traced_files.ts";

/** What a file holds of the secrets, and what it takes to mask them. */
export interface Survey {
  readonly occurrences: readonly Occurrence[];
  /** Why the file is left as it is. */
  readonly obstacle?: "database" | "setting" | "binary";
  readonly patches: readonly Patch[];
  readonly masked?: MaskedSession;
}

export async function survey(content: Content, { path, maskable }: TracedFile, finder: SecretFinder): Promise<Survey> {
  const { source, kind } = content, occurrences = finder.findIn(source);
  const left = (obstacle?: Survey["obstacle"]): Survey => ({ occurrences, obstacle, patches: [] });
  if (!occurrences.length) return left();
  if (kind === "database") return left(kind);
  if (!maskable) return left("setting");
  if (kind === "binary") return left(kind);
  const masks = masksOf(source, occurrences), agent = agentOfLines(source, path);
  const masked = agent && await maskSession({ agent, path, source }, masks, finder);
  return { occurrences, patches: masked?.patches ?? masks, masked };
}

/** Gives `use` the content of a file. Returns why that failed, if it did and the file is still there. */
export async function withContent(path: string, use: (content: Content) => Promise<void>): Promise<string | undefined> {
  try {
    using content = await Content.open(path);
    await use(content);
  } catch (error) {
    if (exists(path)) return fileError("clean", "it", error).message.replaceAll(path, "it");
  }
}
