import { latestWords } from "../../../plumbing/find/listing/skim.ts";
import { agentOf, type Entry, fileOf } from "../../../plumbing/find/ls_sessions.ts";
import type { Part } from "../../../plumbing/model/block.ts";
import { oneLine, opening, shortId } from "../../../plumbing/model/text.ts";
import { fromHome, type ShownEntry } from "../../listing/details_line.ts";
import { bestMatches, speakerOf } from "../../listing/matches.ts";
import { byteSize } from "../../output/numbers.ts";
import { plainLine } from "../../output/plain.ts";
import { bold, cyan, dim, green } from "../../output/style.ts";
import { type Detail, firstLines, highlight, wrap } from "../frame/layout.ts";
import type { Size } from "../frame/terminal.ts";

interface EntryFacts {
  readonly entry: ShownEntry;
  readonly origin?: Entry;
  /** The latest first. Empty until they have been read. */
  readonly words: readonly Part[];
  readonly pattern?: RegExp;
}

const LABEL_WIDTH = 13;
const LINES_PER_MESSAGE = 10;

/** The pane that describes the selected session: its id, folder, origin and last prompt, then matches or a preview. */
export function entryDetail({ entry, origin, words, pattern }: EntryFacts, { columns, rows }: Size): Detail {
  const width = columns - LABEL_WIDTH, isRoomy = rows > 12, { label } = agentOf(entry);
  const field = (name: string, text: string | null, height: number): string[] =>
    firstLines(text ? wrap(oneLine(text, (height + 1) * width), width) : [], height, width)
      .map((line, at) => dim((at ? "" : name).padEnd(LABEL_WIDTH)) + highlight(line, pattern));
  const lines = [
    ...field("Title", isRoomy ? entry.title : null, 2),
    ...field("Folder", entry.cwd && fromHome(entry.cwd), isRoomy ? 2 : 1),
    ...field("Fork of", entry.fork_origin && `${shortId(entry.fork_origin)} ${origin?.title ?? "(gone)"}`, 1),
    ...field("Last prompt", entry.last_prompt, isRoomy ? 5 : 2),
  ];
  const matches = bestMatches(entry.matches ?? [], rows), answer = words.find(({ kind }) => kind === "answer");
  if (matches.length) {
    if (isRoomy) lines.push("");
    for (const { kind, snippet } of matches) lines.push(...field(speakerOf(kind, agentOf(entry)), snippet, 3));
  } else if (isRoomy) lines.push("", ...preview(words, label, { columns, rows: rows - lines.length - 1 }));
  else lines.push(...field("Last answer", answer?.text ?? null, rows - lines.length));
  const remark = entry.size === null ? label : `${label} · ${byteSize(entry.size)}`;
  return { title: bold(plainLine(entry.session_id)), remark: dim(remark), lines };
}

/** The openings of as many of the latest messages as fit, in the order in which they were said. */
function preview(words: readonly Part[], agent: string, { columns, rows }: Size): string[] {
  const lines: string[] = [];
  for (const [at, { kind, text }] of words.entries()) {
    const height = Math.min(at ? LINES_PER_MESSAGE : rows >> 1, rows - lines.length - 1);
    if (height < 1) break;
    const body = firstLines(wrap(opening(text.trim(), (height + 1) * columns), columns - 2), height, columns - 2);
    // One name serves for a run of answers.
    if (kind === "answer" && words[at - 1]?.kind === kind) lines.shift();
    lines.unshift(bold(kind === "prompt" ? green("You") : cyan(agent)), ...body.map((line) => `  ${line}`), "");
  }
  return lines;
}

const MESSAGES = 12;
/** Longer than the time between the repeats of a key that is held down. */
const REST_MS = 40;

/** The latest messages of the sessions on which the cursor rests. No key waits for a file. */
export class Previews {
  readonly #words = new WeakMap<Entry, readonly Part[]>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly onRead: () => void) {}

  /** Empty until they have been read, which `onRead` announces. */
  of(entry: Entry): readonly Part[] {
    this.dispose();
    if (!this.#words.has(entry)) this.#timer = setTimeout(() => this.#read(entry), REST_MS);
    return this.#words.get(entry) ?? [];
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  async #read(entry: Entry): Promise<void> {
    // A file that cannot be read has no preview. Opening it names the cause.
    this.#words.set(entry, await Promise.try(() => latestWords(fileOf(entry), MESSAGES)).catch(() => []));
    this.onRead();
  }
}
