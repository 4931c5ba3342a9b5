import MarkdownIt from "markdown-it";
import style from "./page.css" with { type: "text" };
import { type Cover, escaped, lostText, runTitle, type Speech, type StepRun, stepSummary } from "./sharing.ts";
import type { Section, StepView } from "./view_step.ts";

/** Whatever the page holds, a browser runs and fetches nothing for it. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const DEEPEST = 100;
const LINE_CLASSES: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "file" };

// Tags are text by default. An image would be fetched, and the other two rules drop or change what was written.
const answers = new MarkdownIt({ breaks: true, maxNesting: DEEPEST }).disable(["image", "reference", "entity"]);
/** People paste logs and code without marking them, so only what is marked as code is formatted. */
const prompts = new MarkdownIt("zero").enable(["fence", "backticks"]);

answers.renderer.rules.link_open = (tokens, at) => {
  const address = escaped(String(tokens[at].attrGet("href")));
  // Any other address is a path on the author's machine.
  return /^https?:\/\//i.test(address) ? `<a href="${address}" rel="noreferrer">` : `<a title="${address}">`;
};

/** One file that loads nothing, in pieces. */
export function* htmlPage({ title, facts, notice }: Cover, speeches: readonly Speech[]): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escaped(title)}</title>
<style>
${style}</style>
</head>
<body>
<header>
<h1>${escaped(title)}</h1>
<p>${escaped(facts.join(" · "))}</p>
<p>${notice}</p>
</header>
<main>`;
  for (const speech of speeches) yield speechHtml(speech);
  yield "</main>\n</body>\n</html>";
}

function speechHtml({ speaker = "", isUsers, turn, time, parts }: Speech): string {
  const link = turn === undefined ? "" : ` <a id="turn-${turn}" href="#turn-${turn}">turn ${turn}</a>`;
  const heading = `<h2>${escaped(speaker)}${link}${time ? ` <time>${escaped(time)}</time>` : ""}</h2>`;
  const body = parts.map((part) =>
    "words" in part ? `<div class="words">${wordsHtml(part.words, isUsers)}</div>` : runHtml(part)
  );
  return [`<section class="${isUsers ? "user" : "agent"}">`, heading, ...body, "</section>"].join("\n");
}

function wordsHtml(words: string, isUsers: boolean): string {
  const tokens = isUsers ? undefined : answers.parse(words, {});
  // The library leaves out what lies past its limit of nesting.
  const isWhole = tokens?.every(({ level }) => level < DEEPEST - 2);
  return tokens && isWhole ? answers.renderer.render(tokens, answers.options, {}) : prompts.render(words);
}

function runHtml(run: StepRun): string {
  const lost = run.lost ? [`<p class="lost">${lostText(run.lost)}</p>`] : [];
  const steps = [...run.steps.map(stepHtml), ...lost].join("\n");
  if (run.steps.length < 2) return steps;
  return `<details class="work"><summary>${escaped(runTitle(run))}</summary>\n${steps}\n</details>`;
}

function stepHtml(step: StepView): string {
  return `<details class="step">${stepSummary(step)}${step.sections.map(sectionHtml).join("")}</details>`;
}

function sectionHtml({ kind, text }: Section): string {
  return `<pre class="${kind}">${kind === "diff" ? text.split("\n").map(diffLine).join("") : escaped(text)}</pre>`;
}

function diffLine(line: string): string {
  return `<span class="${LINE_CLASSES[line[0]] ?? "same"}">${escaped(line)}\n</span>`;
}
