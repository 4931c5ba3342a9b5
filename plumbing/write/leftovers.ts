import { fileSource } from "../jsonl/byte_source.ts";
import { decodeLine } from "../jsonl/parse_record.ts";
import type { Block } from "../model/block.ts";
import { blockText, readBytes } from "../model/bodies.ts";
import type { Edit } from "../model/edit.ts";
import { isDropped, type Plan } from "../model/plan.ts";
import type { Message, Session } from "../model/session.ts";
import type { SideFile } from "../model/store.ts";
import { listed } from "../model/text.ts";
import { type Occurrence, SecretFinder } from "../secrets/secret_finder.ts";
import { secretTexts } from "../secrets/secrets_in.ts";
import { statOf } from "../storage/paths.ts";

const SECRET = "what looks like a secret";
const MOST_PLACES = 10;
const encoder = new TextEncoder();

/**
 * People remove messages to be rid of secrets. This watches a fork being written for all that looks like a secret in
 * the removed text, and says where that remains. It never repeats any of it.
 */
export class Leftovers {
  readonly #finder: SecretFinder;
  /** By secret: the first message from which it was removed. */
  readonly #sources: readonly Message[];
  /** The sources of the secrets that remain. */
  readonly #remaining = new Set<string>();
  readonly #places = new Set<string>();
  /** Later summaries that cannot be searched. */
  readonly #sealed: string[] = [];

  /** Undefined if nothing like a secret is removed, which is nearly always so. */
  static of(session: Session, plan: Plan, edits: readonly Edit[]): Leftovers | undefined {
    const secrets = removedSecrets(session, plan, edits);
    return secrets.size ? new Leftovers(secrets) : undefined;
  }

  private constructor(secrets: ReadonlyMap<string, Message>) {
    this.#finder = new SecretFinder([...secrets.keys()], { asWritten: true });
    this.#sources = [...secrets.values()];
  }

  seeLine(line: Uint8Array | string, origin: Message | undefined): void {
    const found = this.#finder.find(typeof line === "string" ? encoder.encode(line) : line);
    if (found.length) this.#note(found, origin ? `@${origin.index} (${kindOf(origin)})` : "the fork's title or notes");
    const isSealed = origin?.blocks.some(({ use, opaqueTokens }) => use === "summary" && opaqueTokens > 0);
    if (isSealed && origin!.index > this.#sources[0].index) this.#sealed.push(`@${origin!.index}`);
  }

  seeSideFiles(files: readonly SideFile[] = []): void {
    for (const { from, to } of files) {
      const found = statOf(from)?.isFile ? this.#finder.findIn(fileSource(from)) : [];
      if (found.length) this.#note(found, `the side file ${to}`);
    }
  }

  #note(found: readonly Occurrence[], place: string): void {
    for (const { secret } of found) this.#remaining.add(`@${this.#sources[secret].index}`);
    this.#places.add(place);
  }

  /** An edit in place looks as if it had taken the secret off the disk. */
  warnings(inPlace: boolean): string[] {
    const warnings: string[] = [];
    if (this.#places.size) {
      const where = `goes with ${some(this.#remaining)}, but remains in ${some(this.#places)}`;
      warnings.push(`${SECRET} ${where}. \`pare redact\` masks it in every session`);
    } else if (inPlace) {
      warnings.push(`${SECRET} stays in the snapshot of this edit. \`pare redact\` masks it everywhere`);
    }
    if (this.#sealed.length) {
      warnings.push(`${SECRET} may remain in the encrypted compaction summary at ${some(this.#sealed)}`);
    }
    return warnings;
  }
}

function some(places: Iterable<string>): string {
  return listed([...places], MOST_PLACES);
}

function removedSecrets(session: Session, plan: Plan, edits: readonly Edit[]): Map<string, Message> {
  const secrets = new Map<string, Message>(), { cwd, branch } = session.about;
  // These stand on every line, and a temporary folder's name is as random as a key.
  const isPlace = (text: string): boolean => `${cwd} ${branch}`.includes(text) || (!!cwd?.[1] && text.startsWith(cwd));
  for (const { op, index, block: at, added_by } of edits) {
    const message = session.messages[index];
    if (op !== "drop" || added_by === "relink") continue;
    if (plan.flat && at !== undefined && isRoutine(message.blocks[at])) continue;
    // A whole line also has the copies and details that are never sent.
    const text = at === undefined || isDropped(plan, message)
      ? decodeLine(readBytes(session, message))
      : blockText(session, { message, at, block: message.blocks[at] });
    for (const secret of secretTexts(text)) if (!secrets.has(secret) && !isPlace(secret)) secrets.set(secret, message);
  }
  return secrets;
}

/** A trim drops these to save room, and not to be rid of them. */
function isRoutine(block: Block | undefined): boolean {
  return block?.kind === "thinking" || (block?.kind === "injected" && block.use !== undefined);
}

function kindOf({ blocks, type }: Message): string {
  if (blocks.some(({ use }) => use === "summary")) return "a compaction summary";
  const kind = blocks[0]?.kind;
  if (kind === undefined) return `a record of type ${type}`;
  return kind === "injected" ? "injected text" : kind === "thinking" ? kind : `another ${kind}`;
}
