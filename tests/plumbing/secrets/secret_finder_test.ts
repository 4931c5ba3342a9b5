import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";
import { SecretFinder } from "../../../plumbing/secrets/secret_finder.ts";
import { KEY } from "./made_up.ts";

function starred(secret: string, text: string): string {
  const bytes = Buffer.from(text);
  for (const { start, end } of new SecretFinder([secret]).findIn(memorySource(bytes))) bytes.fill("*", start, end);
  return bytes.toString();
}

/** `text` as a JSON string, with the characters that `choices` picks written as `\u` escapes. */
function spelled(text: string, choices: number[]): string {
  const units = [...text].map((character, at, all) => {
    const choice = [character, all[at - 1]].includes("\\") ? 0 : choices[at % choices.length];
    const hexes = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
    if (choice < 2) return choice && character === "/" ? "\\/" : JSON.stringify(character).slice(1, -1);
    return hexes.map((hex) => `\\u${choice === 2 ? hex : hex.toUpperCase()}`).join("");
  });
  return `"${units.join("")}"`;
}

Deno.test("every spelling is found at every depth, and overwriting it leaves valid JSON with all else in it", async () => {
  const inner = fc.string({ unit: fc.constantFrom(...'aZ09unt/"\\&<é😀\t '), minLength: 6, maxLength: 30 });
  const secrets = inner.map((text) => `Q${text}7`).filter((text) => text.replaceAll("\\", "").length >= 8);
  const choices = fc.array(fc.nat(3), { minLength: 1, maxLength: 9 });
  const property = fc.property(secrets, choices, fc.nat(2), fc.nat(9), (secret, choices, depth, indent) => {
    fc.pre(!/\\u/.test(secret));
    const before = `${" ".repeat(indent)}"x"\n`;
    let text = spelled(`${before}${secret}\n"y"`, choices);
    for (let level = 0; level < depth; level++) text = JSON.stringify(text);
    let masked = starred(secret, text);
    for (let level = 0; level <= depth; level++) masked = JSON.parse(masked);
    assert.equal(masked.replace(/\*+/, "*"), `${before}*\n"y"`);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

Deno.test("a piece is found where it was cut off, and another key with the same start is not", () => {
  const start = KEY.slice(0, 20), end = KEY.slice(-14), stars = (text: string) => "*".repeat(text.length);
  for (const form of ["use @…", '{"title":"use @"}', "@...", "@\\n[pare removed", "[edited] @ · 1a2b"]) {
    assert.equal(starred(KEY, form.replace("@", start)), form.replace("@", stars(start)));
  }
  assert.equal(starred(KEY, `…${end} ok`), `…${stars(end)} ok`);
  assert.equal(starred(KEY, `${start}\\n${KEY.slice(20)} ok`), `${stars(start)}\\n${stars(KEY.slice(20))} ok`);
  for (const other of [`"${KEY.slice(0, -1)}X"`, `"X${end}"`, '"sk_live_..."']) {
    assert.equal(starred(KEY, other), other);
  }
  const url = "postgres://admin:k9mQzz41@db.example.com/app";
  for (const other of ['"postgres://admin:"', '"db.example.com/app"']) assert.equal(starred(url, other), other);
});

Deno.test("a secret is found across the end of a chunk, in a URL, and line by line", () => {
  for (const gap of [1, 20, KEY.length]) {
    const before = " ".repeat(2 ** 20 - gap);
    assert.ok(starred(KEY, `${before}${KEY} `) === `${before}${"*".repeat(KEY.length)} `);
  }
  assert.equal(starred("Tr0ub4dor&3x", "?p=Tr0ub4dor%263x"), "?p=**************");
  assert.equal(
    starred("first-line-1\nsecond-line-2", "1→first-line-1 2→second-line-2"),
    "1→************ 2→*************",
  );
});
