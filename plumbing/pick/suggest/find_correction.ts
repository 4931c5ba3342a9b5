/** A phrase with which a prompt turns down what came before. */
export interface Correction {
  /** Always a match of the lists below, so it holds nothing else of the transcript. */
  readonly phrase: string;
  /** From 0 to 1. */
  readonly weight: number;
}

/** People correct first and explain afterwards. Further on, the same words are part of a task or of a paste. */
const OPENING_LENGTH = 300;
const READ_LENGTH = 20_000;

const PASTED = [
  /(```|~~~)[^]*?(?:\1|$)/g,
  /<([a-z][\w-]{0,40})(?: [^>\n]{0,200})?>[^]*?<\/\1>/gi,
  // Lines that are indented, quoted, commented out or shaped like code or a log.
  /^(?: {4}|\t| *(?:>|\/\/|\/?\*|#|\$ |\w*error:|\[?\d\d[\d:-]{3})).*|^.*[;{}] *$/gim,
  /`[^`\n]*`|"[^"\n]*"|“[^”\n]{0,200}”|「[^」\n]{0,200}」/g,
];

const CLAUSE_START = String.raw`(?<=^|[.!?,;:\n] {0,2}|\b(?:but|please|just|ok|okay|let's|so|and) )`;
const anywhere = (phrases: string): RegExp => new RegExp(String.raw`\b(?:${phrases})\b`);
const startingClause = (phrases: string): RegExp => new RegExp(String.raw`${CLAUSE_START}(?:${phrases})\b`);

const PLAIN: readonly [weight: number, phrase: RegExp][] = [
  [1, anywhere("(?:that|this|it)(?:'s| is| was) (?:all |still |just )?(?:wrong|incorrect|not (?:right|correct|it))")],
  [1, anywhere("not what i (?:asked|meant|wanted|said|want)|i didn't (?:ask|say|mean)|you (?:misunderstood|broke)")],
  [1, anywhere("(?:try|use|take) (?:a different|another) (?:approach|way)|wrong (?:approach|direction|file|place)")],
  [1, startingClause("(?:revert|undo|scrap|scratch|forget) (?:that|this|it|those|these)|start over|never ?mind")],
  [
    1,
    /不对(?!称|齐|外|应|等)|(?<!没|出|报|不)错了|不是这样|不是我(?:想)?要的|换个(?:思路|方法|方式|方案)|重新来|重来|撤销(?:刚才|这|吧)|改回去/,
  ],
  [0.8, anywhere("(?:that|this|it|still) (?:still )?(?:doesn't|didn't|does not|did not|isn't|is not) work(?:ing)?")],
  [0.8, anywhere("still (?:not working|broken|wrong|fails|failing|the same)|(?:that|this) (?:didn't|did not) help")],
  [
    0.8,
    startingClause(
      "(?:don't|do not) do (?:that|this)|that's not|why did you|i (?:said|meant|told you)|wrong(?=[.,!]|$)",
    ),
  ],
  [0.8, /还是不行|还是报错|不行(?![吗么])|别这样|不要这样|算了(?=[，。,.！!吧\s]|$)/],
];

/** These may also be the answer to a question, and count only as a prompt's first words. */
const CURT: readonly [weight: number, phrase: RegExp][] = [
  [0.7, /^(?:no(?= *(?:[,.!;:—–-]|$)| (?:no|that|this|don't|not|i|you|we|use|wait)\b)|nope\b|stop(?=[,.!]|$))/],
  [0.7, /^(?:不是?(?=[，。,.！!\s]|$)|等等|停(?=[，。,.！!]|$))/],
  [0.4, /^(?:actually\b|wait(?=[,.!]| no\b)|hold on\b|try again\b|其实)/],
];

/** The correction that a prompt opens with, in English or Chinese. Pasted and quoted text does not count. */
export function findCorrection(prompt: string, answersQuestion = false): Correction | undefined {
  const own = PASTED.reduce((text, pasted) => text.replace(pasted, ""), prompt.slice(0, READ_LENGTH));
  const opening = own.trimStart().slice(0, OPENING_LENGTH).trimEnd().toLowerCase().replaceAll("’", "'");
  for (const [weight, pattern] of answersQuestion ? PLAIN : [...PLAIN, ...CURT]) {
    const phrase = pattern.exec(opening)?.[0];
    if (phrase) return { phrase, weight };
  }
}
