import assert from "node:assert/strict";
import { checkSession, contextTokens, readSession } from "../../../mod.ts";
import { claude } from "../../support/dialects/mod.ts";
import { scratch } from "../../support/scratch.ts";
import { install, PIXEL, turn } from "../../support/story.ts";

async function attached(type: string, media_type: string, data: string, model = "claude-opus-4-6") {
  using home = scratch();
  const change = ([prompt, answer]) => {
    prompt.message.content = [{ type, source: { type: "base64", media_type, data } }];
    answer.message.model = model;
  };
  const session = await readSession(install(home, claude, [turn("", "Seen.")], { change }).path);
  return { tokens: contextTokens(session, session.thread.slice(0, 1)), faults: checkSession(session) };
}

Deno.test("a PDF costs by its pages, and may be larger than an image", async () => {
  const pdf = `%PDF-1.4\n/Type /Pages ${"/Type /Page\n".repeat(10)}${"x".repeat(4.5e6)}\n%%EOF\n`;
  assert.deepEqual(await attached("document", "application/pdf", btoa(pdf)), { tokens: 22_500, faults: [] });
});

Deno.test("Claude 4.7 and later take larger images", async () => {
  const bytes = Uint8Array.fromBase64(PIXEL), view = new DataView(bytes.buffer);
  for (const at of [16, 20]) view.setUint32(at, 3000);
  const tokensWith = async (model: string) => (await attached("image", "image/png", bytes.toBase64(), model)).tokens;
  assert.deepEqual([await tokensWith("claude-opus-4-6"), await tokensWith("claude-opus-4-7")], [1600, 4784]);
});
