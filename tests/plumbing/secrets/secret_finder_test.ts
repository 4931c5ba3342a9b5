import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";
import { SecretFinder } from "../../../plumbing/secrets/secret_finder.ts";
import { KEY } from "./made_up.ts";

function starred(secret: string, text: string): string {
  const bytes = Buffer.from(text);
  for (const { start, end, isDoubtful } of new SecretFinder([secret]).findIn(memorySource(bytes))) {
    bytes.fill(isDoubtful ? "?" : "*", start, end);
  }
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
  for (const other of [`"${KEY.slice(0, 16)}Xp2"`, `"X${end}"`, '"sk_live_..."']) {
    assert.equal(starred(KEY, other), other);
  }
  assert.equal(starred("DB_PASSWORD=hunter22x", '"DB_PASSWORD=" DB_PASSWORD=x'), '"DB_PASSWORD=" DB_PASSWORD=x');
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

Deno.test("a long piece is masked where it stands alone, and is doubtful where it may be another key", () => {
  assert.equal(starred(KEY, `key '${KEY.slice(0, -1)}' is wrong`), `key '${"*".repeat(KEY.length - 1)}' is wrong`);
  assert.equal(starred(KEY, `ends in ${KEY.slice(-16)}, I think`), `ends in ${"*".repeat(16)}, I think`);
  assert.equal(starred(KEY, `${KEY.slice(0, -1)}X`), `${"?".repeat(KEY.length - 1)}X`);
  assert.equal(starred("Tr0ub4dor&3x", "Tr0ub4dor and 3x"), "????????? and 3x");
});

Deno.test("symbols are found however each is escaped, also between short runs", async () => {
  const hex = (byte) => byte.toString(16).padStart(2, "0");
  const bytewise = (spell) => (symbol) => [...Buffer.from(symbol)].map(spell).join("");
  const escapes = [
    (symbol) => symbol,
    bytewise((byte) => `%${hex(byte)}`),
    bytewise((byte) => `%25${hex(byte).toUpperCase()}`),
    bytewise((byte) => `\\x${hex(byte)}`),
    bytewise((byte) => `\\${byte.toString(8).padStart(3, "0")}`),
    (symbol) => `&#${symbol.codePointAt(0)};`,
    (symbol) => ({ "&": "&amp;", "<": "&lt;", "é": "&eacute;" })[symbol] ?? symbol,
    (symbol) => ({ "'": `'"'"'`, "$": "$$", " ": "+", "<": "^<" })[symbol] ?? `\\${symbol}`,
  ];
  const run = fc.string({ unit: fc.constantFrom(..."GhnQtz79"), minLength: 2, maxLength: 6 });
  const part = fc.tuple(run, fc.constantFrom(..."!$%&'*+/<@_-. é"), fc.constantFrom(...escapes));
  const property = fc.property(fc.array(part, { minLength: 3, maxLength: 6 }), run, (parts, last) => {
    const secret = parts.map(([run, symbol]) => run + symbol).join("") + last;
    const text = parts.map(([run, symbol, escape]) => run + escape(symbol)).join("") + last;
    assert.match(JSON.parse(starred(secret, JSON.stringify(`see ${text} here`))), /^see \*+ here$/);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("colour codes, a wrapped line, a backslash before it, UTF-16 and base64 do not hide a secret", () => {
  const password = "n0tMyP@ssw0rd!77";
  for (let cut = 1; cut < password.length; cut++) {
    for (const between of ["\x1b[m\x1b[K", "\r\n  "]) {
      const masked = starred(password, JSON.stringify(password.slice(0, cut) + between + password.slice(cut)));
      assert.equal(JSON.parse(masked).replace(/\*+/g, "*"), `*${between}*`);
    }
  }
  assert.match(JSON.parse(starred(password, JSON.stringify(`CORP\\${password} ok`))), /^CORP\*+ ok$/);
  const wide = Buffer.from(`a ${password} b`, "utf16le").toString("latin1");
  for (const text of [wide, JSON.stringify(wide)]) assert.doesNotMatch(starred(password, text), /[MP@7]/);
  for (const user of ["a", "al", "ali"]) {
    assert.match(starred(password, `Basic ${btoa(`${user}:${password}`)}`), /^Basic \w{2,6}\*{20,}\w?=*$/);
  }
  for (const text of ["пароль-секрет", JSON.stringify("пароль-секрет"), encodeURIComponent("пароль-секрет")]) {
    assert.match(starred("пароль-секрет", text), /^"?\*+"?$/);
  }
});

Deno.test("the same words with other symbols between them are left alone", () => {
  const text = '{"Summer":"2024-rocks"} Summer 2024 rocks, Summer_2024_rocks';
  assert.equal(starred("Summer-2024-rocks", text), text);
  assert.equal(starred("Password123!x", "Password: Password1"), "Password: Password1");
});
