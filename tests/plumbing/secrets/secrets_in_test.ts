import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findingsIn, secretTexts } from "../../../plumbing/secrets/secrets_in.ts";
import { BODY, leaks } from "./made_up.ts";

Deno.test("a secret is found exactly, in plain text and at any depth of JSON", async () => {
  const property = fc.property(leaks, fc.nat(2), ({ secret, line }, depth) => {
    let text = `before\n${line}\nafter`;
    for (let level = 0; level < depth; level++) text = JSON.stringify({ text });
    assert.deepEqual(secretTexts(text), [secret]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("a random word, a strong password and a private key need no label", () => {
  for (const secret of [BODY, "Tr0ub4dor&3x"]) assert.deepEqual(secretTexts(`try ${secret} again`), [secret]);
  assert.deepEqual(secretTexts(`\x1b[32m${BODY}\x1b[0m`), [BODY]);
  const block = `-----BEGIN ${"PRIVATE"} KEY-----\n${BODY}${BODY}\n`;
  assert.deepEqual(secretTexts(`${block}-----END`), [block]);
});

Deno.test("names, ids, checksums, placeholders and code that handles secrets are left alone", () => {
  const text = `IMPORTANT: rename newSessionStore, OPEN_FILES and TestRequestInfoRefs_DoesNotFollowByDefault
    commit 9fceb02d0ae598e95dc970b74767f19372d61af8 in 614976ab-0c1d-4e5f-8a9b-0c1d2e3f4a5b
    toolu_01${BODY} {"signature":"${BODY}"} "integrity": "sha512-${BODY}=="
    const password = form.password; token = readToken(path); password: string; API_KEY=$API_KEY
    PASSWORD=your-password-here API_KEY=sk-xxxxxxxxxxxxxxxxxxxx TOKEN=[REDACTED]*** "input_tokens": 123456789012
    postgres://user:password@localhost:5432/app src/components/UserProfileCard2/index.tsx the token bucket12345
    git@github.com:a/b.git --- PASS: TestA1234567 task-runner-for-the-project-2`;
  assert.deepEqual(secretTexts(text), []);
});

Deno.test("a rule is sure of a form or a label that only secrets have, and guesses at the rest", () => {
  const hex = "4fa9c1d07be24e6a8c5d19f0b7a3e6c2", isSure = (text) => findingsIn(text).some(({ isSure }) => isSure);
  const sure = [
    `Authorization: token ${hex}`,
    `{"authorization": "${hex}"}`,
    `-H 'Authorization: Bot ${hex}'`,
    `X-Api-Key: ${hex}`,
    `STRIPE_KEY=${hex}`,
    `{"client_secret":"${hex}"}`,
    `AccountKey=${BODY}`,
    "DB_PASS=Tr0ub4dor&3x",
    `https://${hex}@example.com/a.git`,
    `https://example.com/a?sv=2020&sig=${BODY}%3D`,
    `Cookie: theme=dark; sessionid=${hex}`,
    "<password>hunter2024!</password>",
    "My password is hunter2024!",
    `https://hooks.slack.com/services/T01ABCDEF/B02GHIJKL/${BODY}`,
    `https://discord.com/api/webhooks/123456789012345678/${BODY}`,
    `https://api.telegram.org/bot123456789:AA${BODY}/getMe`,
  ];
  assert.deepEqual(sure.filter((text) => !isSure(text)), []);
  const guesses = [
    `price_1${BODY}`,
    "try Tr0ub4dor&3x",
    `"nextPageToken": "${BODY}"`,
    `cache_key: ${hex}`,
    `IDEMPOTENCY_KEY=${hex}`,
    `api_key_id=${hex}`,
    `${BODY}+AIza${BODY}a7Q/${BODY}`,
    "hf_loadModelFromHub",
  ];
  assert.deepEqual(guesses.filter((text) => isSure(text) || !findingsIn(text).length), []);
});
