// What the Markdown and the page both show: the passages as plain data, with their secrets masked.
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import { TextMasker } from "../../plumbing/redact/text_masker.ts";
import { counted } from "../output/numbers.ts";
import { plain, plainLine } from "../output/plain.ts";
import { newSpeaker, newTurn, type Passage, passageText } from "./passages.ts";
import { type StepView, viewStep } from "./view_step.ts";

/** What stands above the conversation. */
export interface Cover {
  readonly title: string;
  readonly facts: readonly string[];
  /** The number of places that were masked, and the sentence that says so. */
  readonly masked: number;
  readonly notice: string;
}

/** All that one speaker says and does before the next. */
export interface Speech {
  /** Missing where it goes on from a speech that has been printed. */
  readonly speaker?: string;
  readonly isUsers: boolean;
  readonly turn?: number;
  readonly time?: string;
  readonly parts: (Words | StepRun)[];
}

interface Words {
  readonly words: string;
}

/** Steps in a row. */
export interface StepRun {
  readonly steps: StepView[];
  /** Those that were folded, and whose source is gone. */
  lost: number;
}

const MOST_TOOLS = 4;

export class Sharing {
  readonly #masker = new TextMasker();
  #previous?: Passage;

  /** Notes the secrets in these passages, which may stand without their labels in others. */
  learn(passages: readonly Passage[]): void {
    const learn = (text: string): string => {
      this.#masker.learn(plain(text));
      return "";
    };
    for (const passage of passages) {
      if (passage.kind === "step") viewStep(passage.session, passage.step, learn);
      else learn(passageText(passage));
    }
  }

  speechesOf(passages: readonly Passage[]): Speech[] {
    const speeches: Speech[] = [];
    for (const passage of passages) {
      const speaker = newSpeaker(passage, this.#previous), { timestamp } = passage.message;
      if (speaker || !speeches.length) {
        const turn = newTurn(passage, this.#previous), time = timestamp ? localTime(timestamp) : undefined;
        speeches.push({ speaker, isUsers: passage.kind === "prompt", turn, time, parts: [] });
      }
      this.#add(passage, speeches.at(-1)!.parts);
      this.#previous = passage;
    }
    return speeches;
  }

  /** The notice counts what has been masked so far. */
  coverOf(title: string, facts: readonly string[]): Cover {
    const cover = { title: plainLine(this.#clean(title)), facts: facts.map(this.#clean) }, { count } = this.#masker;
    const done = count
      ? `pare masked what looked like a secret in ${counted(count, "place")}.`
      : "pare masks what looks like a secret, and found none here.";
    return { ...cover, masked: count, notice: `${done} Its rules can miss some.` };
  }

  #add(passage: Passage, parts: Speech["parts"]): void {
    if (passage.kind !== "step" && passage.kind !== "steps") {
      const words = this.#clean(passageText(passage));
      if (words) parts.push({ words });
      return;
    }
    const last = parts.at(-1), run = last && "steps" in last ? last : { steps: [], lost: 0 };
    if (run !== last) parts.push(run);
    if (passage.kind === "steps") run.lost += passage.count;
    else run.steps.push(viewStep(passage.session, passage.step, this.#clean));
  }

  /** Colour codes go first, or one in the middle of a secret would disguise it. */
  readonly #clean = (text: string): string => this.#masker.mask(plain(text));
}

/** Such as `12 tool steps: Bash, Edit (1 failed)`. */
export function runTitle({ steps, lost }: StepRun): string {
  const tools = [...new Set(steps.map(({ tool }) => tool))];
  const failed = steps.filter(({ problem }) => problem === "failed");
  const named = tools.length > MOST_TOOLS ? [...tools.slice(0, MOST_TOOLS), "…"] : tools;
  const title = `${counted(steps.length + lost, "tool step")}: ${named.join(", ")}`;
  return failed.length ? `${title} (${failed.length} failed)` : title;
}

export function lostText(count: number): string {
  return `${counted(count, "tool step")}, of which only a log is left`;
}

/** For HTML, which is also what folds a section in Markdown. */
export function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}

/** The line that a folded step shows, as HTML. */
export function stepSummary({ tool, subject, problem }: StepView): string {
  const pieces = [
    `<b>${escaped(tool)}</b>`,
    subject && `<code>${escaped(subject)}</code>`,
    problem && `<em>${problem}</em>`,
  ];
  return `<summary>${pieces.filter(Boolean).join(" ")}</summary>`;
}
