import assert from "node:assert/strict";
import { findCorrection } from "../../../plumbing/pick/suggest/triggers.ts";

Deno.test("a prompt that turns the reply down is a correction, in English or Chinese", () => {
  for (
    const [prompt, phrase] of [
      ["No, use the other parser.", "no"],
      ["That’s wrong.", "that's wrong"],
      ["hmm, it still doesn't work", "it still doesn't work"],
      ["Let's try a different approach", "try a different approach"],
      ["please revert that", "revert that"],
      ["Actually, keep the old name", "actually"],
      ["```\nstack trace\n```\nnot what I asked for", "not what i asked"],
      ["不对，再看看", "不对"],
      ["我们换个思路吧", "换个思路"],
    ]
  ) assert.equal(findCorrection(prompt)?.phrase, phrase, prompt);
});

Deno.test("the same words in code, quotations, logs or ordinary requests are no correction", () => {
  for (
    const prompt of [
      "Explain this:\n```js\n// no, that's wrong\n```",
      "Explain this:\n```js\nthrow 'that is wrong'",
      "Explain this:\n    return; // that's wrong",
      "Explain this:\nif (bad) log('that is wrong');",
      "> that's wrong\nWho wrote this?",
      'Change the message to "that\'s wrong"',
      "Rename `start over` to reset",
      "<log>this is wrong</log> summarise",
      "No problem, go on",
      "Now add a note",
      "Add a button to undo that action",
      "It actually works",
      "没错了，继续",
      "用不对称加密",
      `${"Add a flag. ".repeat(40)}Print that is wrong on failure.`,
    ]
  ) assert.equal(findCorrection(prompt), undefined, prompt);
});

Deno.test("a bare no answers a question, and a plain correction still counts after one", () => {
  assert.equal(findCorrection("no, thanks", true), undefined);
  assert.equal(findCorrection("no, that's wrong", true)?.phrase, "that's wrong");
});
