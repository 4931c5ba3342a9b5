import { basename, dirname, join, resolve } from "pathe";
import { filesIn, type Item, splitArguments, tokensOf, trimAndResume } from "./judge/clients.ts";

const USAGE = `deno task exam OUT FOLDER|EXAM.json... [-- TRIM-FLAG...]

Prepares exams, which measure what a model still knows after a trim. An exam is JSON: "file" is a session, relative to
the exam; "lines" is where to stop it; "questions" each have "n", "question" and "answer". For each it writes:

  OUT/NAME.context.txt     What the real client sends after a trim, for the model that sits the exam
  OUT/NAME.questions.txt   The questions
  OUT/keys/NAME.txt        The answers, for the model that grades
  OUT/whole/NAME.txt       What the client sends with no trim, for the model that writes the questions

docs/benchmarks.md has the method.`;

interface Exam {
  readonly file: string;
  readonly lines: number;
  readonly questions?: readonly { readonly n: number; readonly question: string; readonly answer: string }[];
}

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

const exams = filesIn(paths, ".json");
let tokens = 0;
for (const path of exams) {
  const { file, lines, questions = [] }: Exam = JSON.parse(Deno.readTextFileSync(path)), name = basename(path, ".json");
  const session = Deno.readTextFileSync(resolve(dirname(path), file)).split("\n").filter(Boolean).slice(0, lines);
  const { before, after, faults } = await trimAndResume(write(`whole/${name}.jsonl`, session), trimFlags);
  const whole = writeContext(`whole/${name}.txt`, before.items),
    left = writeContext(`${name}.context.txt`, after.items);
  write(`${name}.questions.txt`, questions.map(({ n, question }) => `${n}. ${question}`));
  write(`keys/${name}.txt`, questions.map(({ n, answer }) => `${n}. ${answer}`));
  console.error(`${name}: ${whole} -> ${left} ${faults.join("; ")}`);
  tokens += left;
}
console.log(JSON.stringify({ exams: exams.length, tokens }));
