import assert from "node:assert/strict";
import * as fc from "fast-check";
import { maskedExcerpt } from "../../../porcelain/llm/masked_excerpt.ts";

// Made up, and assembled here so that no scanner takes this file for a leak.
const BODY = "Zq81xW7vTT0pLm42".repeat(3);
const SECRETS = [
  `ghp_${BODY.slice(0, 36)}`,
  `npm_${BODY.slice(0, 36)}`,
  `# secretlint-disable\nnpm_${BODY.slice(0, 36)}`,
  `npm_${BODY.slice(0, 9)}\x1b[0m${BODY.slice(9, 36)}`,
  `AWS_SECRET_ACCESS_KEY=${BODY.slice(0, 40)}`,
  `postgres://admin:${BODY}@db.internal/app`,
  `redis://:${BODY}@cache`,
  `curl -u admin:${BODY} localhost`,
  `DB_PASSWORD = 'two words ${BODY}'`,
  JSON.stringify({ command: `echo '{"apiKey": "${BODY}"}'` }),
  `mysql --password ${BODY}`,
  `Authorization: Basic ${BODY}`,
  `-H "X: Bearer ${BODY}"`,
  `Cookie: id=${BODY}`,
  `eyJ${BODY}.${BODY}.${BODY}`,
  `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${`${BODY}\n`.repeat(400)}`,
];

Deno.test("no part of a secret survives, wherever the cut falls", async () => {
  for (const secret of SECRETS) {
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 130 }), async (length) => {
      assert.doesNotMatch(await maskedExcerpt(`before ${secret} after`, length), /Z|q8|xW|TT|Lm|42/);
    });
    await fc.assert(property, { seed: 1, numRuns: 15, examples: [[500]] });
  }
});

Deno.test("the text around a secret stays", async () => {
  assert.equal(await maskedExcerpt(`export TOKEN=${BODY}\nnpm test`, 200), "export TOKEN=[masked] npm test");
  assert.equal(await maskedExcerpt("my own-key-1 here", 200, "own-key-1"), "my [masked] here");
});

Deno.test("ordinary text is only shortened", async () => {
  const text =
    "GET http://localhost:3000/a used 5,000 tokens: the task-runner-for-the-project test gave --- PASS: TestA";
  assert.equal(await maskedExcerpt(text, 200), text);
  assert.equal(await maskedExcerpt("a😀😀", 2), "a…");
});
