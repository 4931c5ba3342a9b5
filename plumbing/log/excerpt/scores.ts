// How much a line tells, by signs that hold across languages and tools. A line that scores 0 is never shown.
import { REMOVED } from "../entry.ts";

/** `at` is the line's place among `count` lines. */
export type Scorer = (line: string, at: number, count: number) => number;

const FAILURE =
  /\b(?:(?<![\w/.-])(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\]| TS\d+)?:|ERROR|FAIL(?:ED|URE)?\b|[Ff]ailed\b|\w+(?:Error|Exception):|Traceback|CONFLICT|[Nn]ot found|No such|denied|rejected|[Cc]annot |undefined:|timed out|Segmentation fault|core dumped|Killed\b|\*\*\* )|[✗✘×❌]/;
const DIAGNOSTIC = /^\S+\.\w+(?::\d+:\d+|\(\d+,\d+\)): |^\S+_test\.\w+:\d+: /;
const TOTAL =
  /\b\d+ (?:\w+ )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|warnings?|issues?|problems?|tests?|skipped)\b|^(?:Tests?|total|test result)\b.*\d/i;
const TROUBLE_TOTAL = /\b[1-9]\d* (?:errors?|issues?|problems?|fail\w+)\b/;
/** A warning, or a test that passed whatever its name says. */
const HARMLESS = /: warning: |\(pass\)|^(?:--- PASS|ok |[✓✔])|\bPASSED\b/;
const VERDICT =
  /^(?:ok|PASS|OK|Done)\b|\b(?:[Ss]uccess(?:ful(?:ly)?)?|passed|up.to.date|ahead|behind|[Mm]erged|MERGED|Deleted|deleted|nothing to|clean)\b|[✓✔✅]/;
/** A commit as it is made or pushed, or a new page on a code host. */
const CREATED = /^\[[^\]]+ [\da-f]{7,}\]|[\da-f]{7,}\.\.+[\da-f]{7,}|\[new (?:branch|tag)\]|^https?:\/\/\S+\/\d+\S*$/;
const DIFF_LINE = /^[+-](?![-+])/;
const CHATTER =
  /^(?:at |hint:|remote:$|\(use |=== RUN|> \S+@|npm (?:warn|notice)|Compiling |Downloading |(?:Author|Date): |create mode |npm error|Command exited with|Exit code \d|\[\w+\] \$ |> [a-z]|\$ [a-z]|index [\da-f]+\.\.|diff --git|--- a\/|@@ )|no test files|no tests to run|^\(?(?:\w+ completed with )?no output\)?$/i;

const DECLARATION =
  /^(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|abstract|final|override|unsafe) )*(?:func|function\*?|fn|def|class|interface|type|struct|enum|trait|impl|module|namespace|CREATE|ALTER)\b ?[\w(<]|^(?:export|pub|public|private|protected) (?!\w+\??: |\{|\*)/;
/** A method, in the languages that have no keyword for one. */
const METHOD =
  /^(?!(?:if|for|while|switch|catch|return|await)\b)(?:(?:async|get|set|static) )?#?\w+(?:<.*>)?\(.*\): \S|^async \w+\(/;
const MINOR = /^(?:private |[gs]et |def _)/;
const CONSTANT = /^(?:(?:const|var|let|static) )?[A-Z]\w+(?:: \S+)? = /;
const TEST_CASE = /^(?:it|test|describe|Deno\.test|t\.Run)\(/;
const SENTENCE = / (?:[A-Za-z\u00c0-\uffff]+[,.:]? ){4}|[\u3040-\ud7ff]{8}/;
const MESSAGE = /["'`]\w+ \w+ /;
const BRANCH = /^(?:if|case|return|throw|raise)\b/;
const OWN_NAME = /[a-z][A-Z_]\w+\(|\bErr[A-Z]/;
const HEADING = /^#{1,4} [A-Z\d]/;
const COMMENT = /^(?:\/\/|\/?\*+ |# |-- |""")/;
/** What marks a comment or a sentence that gives a reason, a limit or an exception. */
const CAVEAT =
  /\b(?:because|must|never|only|instead|fail\w*|ignor\w+|fall(?:s )?back|otherwise|avoid\w*|silent\w*|skip\w*|optional|for now|so that|TODO|FIXME)\b/i;
const IMPORT = /^(?:import\b|from \S+ import|use \S+$|package |#include|"[\w./-]+"$|\} from )/;
const ROUTINE =
  /^(?:\}? ?(?:else|try|finally)\b.{0,3}$|\}? ?catch\b|if err != nil|return(?: (?:nil|err|null|true|false|0|""),?)*$|return .*"failed to |break$|continue$|t\.(?:Fatal|Helper|Parallel)|\* @)/;

/** Prefers the earlier of lines that are otherwise equal. */
function early(at: number): number {
  return 1 / (1 + at / 4);
}

/** What a command printed: failures, totals and what it made, then its last lines and its first. */
export function scoreOutput(line: string, at: number, count: number): number {
  if (CHATTER.test(line)) return 0;
  const place = Math.max(2.5 * early(at), 2.4 / (count - at));
  if (DIFF_LINE.test(line)) return 1 + scoreCode(line.slice(1).trimStart()) / 4;
  if (CREATED.test(line)) return 9 + place;
  if (TOTAL.test(line) && line.length < 100) return 7 + 2 * at / count;
  if (isTrouble(line)) return (DIAGNOSTIC.test(line) ? 8 : 7) + early(at);
  return (VERDICT.test(line) ? 2 : 1) + place;
}

/** What a command printed that failed. The part that passed is left out, and what came last says most. */
export function scoreFailure(line: string, at: number, count: number): number {
  if (isTrouble(line)) return CHATTER.test(line) ? 0 : scoreOutput(line, at, count);
  if (HARMLESS.test(line) || VERDICT.test(line) || TOTAL.test(line) || CHATTER.test(line)) return 0;
  return CREATED.test(line) ? 7 : 1 + 3 / (count - at) + early(at);
}

/** Only what stands out in a command's output. */
export function scoreOutcome(line: string, at: number, count: number): number {
  const score = scoreOutput(line, at, count);
  return score >= 7 || (score > 0 && VERDICT.test(line) && !DIFF_LINE.test(line)) ? score : 0;
}

/** Whether a line of output tells of something that went wrong. */
export function isTrouble(line: string): boolean {
  return !DIFF_LINE.test(line) && !HARMLESS.test(line) &&
    (DIAGNOSTIC.test(line) || FAILURE.test(line.replace(/\b0 failed/, "")) || TROUBLE_TOTAL.test(line));
}

function scoreCode(line: string): number {
  if (DECLARATION.test(line) || METHOD.test(line)) return MINOR.test(line) ? 6.5 : 9;
  if (HEADING.test(line) || TEST_CASE.test(line) || CONSTANT.test(line)) return 7;
  if (IMPORT.test(line)) return 0.5;
  if (ROUTINE.test(line) || line.length < 8) return 1;
  if (COMMENT.test(line)) return Math.min(6, 3 + line.length / 20) + (CAVEAT.test(line) ? 3.5 : 0);
  if (CAVEAT.test(line.split(/ (?:\/\/|#) ?/, 2)[1] ?? "")) return 8;
  // A message, a condition or a call of something with a name of its own says what the code does.
  return 2.5 + 1.3 * (Number(MESSAGE.test(line)) + Number(BRANCH.test(line)) + Number(OWN_NAME.test(line)));
}

/** What an edit changed: declarations first, and what came before what went. */
export function scoreChange(line: string, at: number): number {
  if (line.startsWith(REMOVED)) return scoreCode(line.slice(REMOVED.length)) * 0.55;
  return scoreCode(line) * (1 + early(at) / 6);
}

/** What an edit changed in a document: its headings and sentences, not the code that it quotes. */
export function scoreProse(line: string, at: number): number {
  if (line.startsWith(REMOVED)) return scoreProse(line.slice(REMOVED.length), at) * 0.5;
  const caveat = CAVEAT.test(line) ? 3 : 0;
  if (HEADING.test(line)) return 5.5 + caveat + 2 * early(at);
  if (/^[-*] \[x\]|^\/\//.test(line)) return 0.9;
  return (SENTENCE.test(line) ? 4.5 : 1) + caveat + 3 * early(at);
}

/** What a file holds, or a search found: its outline. */
export function scoreSource(line: string, at: number, count: number): number {
  const score = scoreCode(line.replace(/^(?:\S+?[:-])?\d+[:-] ?/, ""));
  return count > 30 && score <= 1 ? 0 : score + early(at);
}

const PLEASANTRY =
  /^(?:(?:Perfect|Great|Excellent|Good|Okay|OK|Done)[.!,]|(?:Now )?(?:I (?:now )?have|I'll|[Ll]et me)\b|Here(?: is|'s| are)\b|agentId:|<\/?\w[\w-]*>|```|(?:total_tokens|tool_uses|duration_ms):)/;
const FINDING =
  /\b(?:critical|high|medium|severity|bug|cause|because|missing|must|never|incorrect|wrong|broken|risk|recommend\w*|verdict|conclusion|no (?:issues|findings)|fail\w*|pass(?:ed|es))\b/i;

/** What a subagent wrote: its findings, as the points of a list or under a heading. */
export function scoreReport(line: string, at: number, count: number): number {
  if (PLEASANTRY.test(line) && line.length < 200) return 0;
  if (/(?:[{};(]|\),?)$/.test(line) && !SENTENCE.test(line)) return 0.5;
  if (/^#+ \D{0,12}\d/.test(line)) return 14;
  const isProse = line.split(" ", 6).length > 5, isPoint = /^(?:#+ |\*\*)?\d+[.)] |^\*\*|^#+ .{25}/.test(line);
  const place = Math.max(3 * early(at), 1.5 / (count - at));
  return 1 + (isPoint ? 3 : 0) + (isProse ? 2 : 0) + (FINDING.test(line) ? 2 : 0) + place;
}
