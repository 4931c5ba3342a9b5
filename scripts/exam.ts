import { basename, dirname, join, resolve } from "pathe";
import { compactAndResume, filesIn, type Item, splitArguments, tokensOf, trimAndResume } from "./judge/clients.ts";

const USAGE = `deno task exam OUT FOLDER|EXAM.json... [-- TRIM-FLAG...]

Prepares exams, which measure what a model still knows after a trim. An exam is JSON: "file" is a session, relative to
the exam; "lines" is where to stop it; "questions" each have "n", "question" and "answer"; "summary", if there is one,
is what a model wrote when it was asked to summarise that context. For each it writes:

  OUT/NAME.context.txt     What the real client sends after a trim, for a model that sits the exam
  OUT/NAME.summary.txt     The summary alone, for another
  OUT/NAME.both.txt        What it sends after /compact, with that summary as the mock's reply (Claude Code and Pi)
  OUT/NAME.record.txt      What it sends after /pare trim
  OUT/NAME.questions.txt   The questions
  OUT/keys/NAME.txt        The answers, for the model that grades
  OUT/whole/NAME.txt       What the client sends with no trim, for the model that writes the questions

docs/benchmarks.md has the method.`;

interface Exam {
  readonly file: string;
  readonly lines: number;
  readonly summary?: string;
  readonly questions?: readonly { readonly n: number; readonly question: string; readonly answer: string }[];
}

const COMPACTING_AGENTS = ["claude", "pi"];

/** What the test client adds to any session. */
const CLIENT_TEXT =
  /^(<system-reminder>\n)?(# Environment|You are powered by|The following (deferred|skills)|Available agent types|The task tools haven|<total_tokens>|Codebase and user instructions are shown below[^]*be brief|Today's date is|Attribution for git)/;

const [[out, ...paths], trimFlags] = splitArguments(Deno.args);
if (!paths.length) {
  console.log(USAGE);
  Deno.exit(out === "--help" ? 0 : 1);
}

function write(name: string, lines: readonly string[]): string {
  const path = join(out, name);
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, lines.map((line) => `${line}\n`).join(""));
  return path;
}

/** Writes what a request holds before the prompt that resumed it, and returns its tokens. */
function writeContext(name: string, items: readonly Item[]): number {
  const own = items.slice(0, items.findLastIndex(({ kind }) => kind === "prompt")).filter(({ kind, text }) =>
    kind !== "thinking" && !(kind === "injected" && CLIENT_TEXT.test(text))
  );
  write(name, own.map(({ kind, text }) => `[${kind}] ${text}`));
  return tokensOf(own);
}

const exams = filesIn(paths, ".json"), totals: Record<string, number> = {};
for (const path of exams) {
  const { file, lines, summary, questions = [] }: Exam = JSON.parse(Deno.readTextFileSync(path));
  const name = basename(path, ".json"), source = Deno.readTextFileSync(resolve(dirname(path), file));
  const session = write(`whole/${name}.jsonl`, source.split("\n").filter(Boolean).slice(0, lines));
  const { before, after, faults, agent } = await trimAndResume(session, trimFlags);
  const tokens: Record<string, number> = {
    whole: writeContext(`whole/${name}.txt`, before.items),
    context: writeContext(`${name}.context.txt`, after.items),
  };
  if (summary !== undefined) {
    write(`${name}.summary.txt`, [summary]);
    tokens.summary = tokensOf([{ kind: "injected", text: summary }]);
  }
  if (summary !== undefined && COMPACTING_AGENTS.includes(agent)) {
    tokens.both = writeContext(`${name}.both.txt`, (await compactAndResume(session, "/compact", summary)).items);
    tokens.record = writeContext(`${name}.record.txt`, (await compactAndResume(session, "/pare trim")).items);
  }
  write(`${name}.questions.txt`, questions.map(({ n, question }) => `${n}. ${question}`));
  write(`keys/${name}.txt`, questions.map(({ n, answer }) => `${n}. ${answer}`));
  console.error(name, JSON.stringify(tokens), faults.join("; "));
  for (const [method, count] of Object.entries(tokens)) totals[method] = (totals[method] ?? 0) + count;
}
console.log(JSON.stringify({ exams: exams.length, tokens: totals }));
