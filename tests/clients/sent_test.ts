import assert from "node:assert/strict";
import { opencode, opencode1 } from "../support/dialects/opencode.ts";
import { pare, pareJson, succeeded } from "../support/run_pare.ts";
import { compaction, install, turn, workingStory } from "../support/story.ts";
import { CLIENTS, Lab, withClients } from "./harness/mod.ts";

const PROMPTS = ["zero do:huge=900 TOOL", "one do:bash TOOL", "/compact", "two do:parallel PARALLEL", "three"];
const LABELS = { Prompt: "prompt", Answer: "answer", Call: "call", Result: "result", Summary: "summary" };

/** The parts that `read --sent` prints, as a kind and a text. */
async function printed(session, lab) {
  const [, ...sections] = succeeded(await pare(["read", session, "--sent"], lab)).split("\n── ");
  return sections.map((section) => ({
    kind: LABELS[section.match(/\w+/)[0]],
    text: section.slice(section.indexOf("\n")).trim(),
  })).filter(({ kind }) => kind);
}

async function assertAgrees(session, lab) {
  const parts = await printed(session, lab), request = await lab.resume(session);
  let from = 0;
  for (const { kind, text } of parts.filter(({ kind }) => kind !== "call")) {
    // The harness takes the time off a prompt.
    const at = request.text.indexOf(text.replace(/^<current_datetime>.*\s*/, ""), from);
    assert.ok(at >= 0, `the client does not send this ${kind} here: ${text.slice(0, 200)}`);
    // Parallel results may come in any order.
    if (kind !== "result") from = at + 1;
  }
  const shown = parts.map(({ text }) => text).join("\n");
  for (const { kind, text } of request.items.filter(({ kind }) => kind === "answer" || kind === "result")) {
    // A client may add a reminder to a result.
    assert.ok(shown.includes(text.split("<system-reminder>")[0].trim()), `this ${kind} is not shown: ${text}`);
  }
  assert.ok(parts.some(({ kind }) => kind === "summary") && shown.includes("two do:parallel"));
}

for (const client of CLIENTS) {
  withClients(`${client}: read --sent agrees with the request, after a compaction and after a trim`, async () => {
    using lab = new Lab(client);
    const source = await lab.record(PROMPTS), { new_path } = await pareJson(["trim", source, "--keep", "1"], lab);
    for (const session of new Set([source, new_path ?? source])) await assertAgrees(session, lab);
  });
}

for (const [client, dialect] of [["opencode", opencode], ["opencode1", opencode1]] as const) {
  withClients(`${client}: read --sent agrees with the request, also in what a compaction keeps`, async () => {
    using lab = new Lab(client);
    const story = [...workingStory(2), compaction("the summary", true), turn("two do:parallel", "Done.")];
    await assertAgrees(install(lab.home, dialect, story, { cwd: lab.cwd }).path, lab);
  });
}
