import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { KEY_PREFIX, SECRET_NAME, secretsIn } from "./secrets_in.ts";
import type { Span } from "./spans.ts";

// The preset's filter obeys `secretlint-disable` comments, which any file in a transcript may hold.
const SCANNERS = rules.filter((rule) => !rule.meta.id.endsWith("filter-comments")).map((rule) => ({
  id: rule.meta.id,
  rule,
}));

// A call's input is JSON, so its quotes may be escaped.
const VALUE = String.raw`(\\?"[^"\n]*|'[^'\n]*|[^\s"']+)`;

/** Forms that the preset leaves alone, whatever their value looks like. The first group is the secret. */
const FORMS: readonly RegExp[] = [
  new RegExp(String.raw`${SECRET_NAME}(?:[_-]\w{1,20})?\\?["']?\]?[ \t]{0,40}(?:=>|:=|[:=])[ \t]{0,40}${VALUE}`, "dgi"),
  new RegExp(String.raw`--[\w-]{0,20}${SECRET_NAME} ${VALUE}`, "dgi"),
  /(?:bearer|authorization\\?["']?: ?\\?["']?\w{1,12}) ([\w.~+/=-]{8,})/dgi,
  /cookie: ?([^\n"']+)/dgi,
  /(?::\/\/|\s-u |--user )[^\s:/@]{0,200}:([^\s/]+(?=@)|(?!\d+\b)[^\s/]+)/dg,
  // Also a private key whose end was cut off.
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,40}-----|$))/dg,
  new RegExp(String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nt]))(${KEY_PREFIX}[\w.-]{16,})`, "dg"),
];

/** A server that echoes a key often shortens it, so any piece of this length counts. */
const KEY_PIECE = 8;

/**
 * Where `text` may hold a secret, or holds a piece of `key`. It is for short text that leaves the machine, so it takes
 * far more than `secretsIn` does, and is slow to load. Spans may overlap and are in no order.
 */
export async function possibleSecrets(text: string, key = ""): Promise<Span[]> {
  const { messages } = await lintSource({
    source: { content: text, filePath: "excerpt.txt", ext: ".txt", contentType: "text" },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  const pieces = Array.from(
    { length: Math.max(1, key.length - KEY_PIECE + 1) },
    (_, at) => key.slice(at, at + KEY_PIECE),
  );
  // Some rules report a range that starts at the secret's name and so ends short of the secret.
  const values = messages.flatMap(({ data }) => Object.values(data ?? {})).filter((value) => typeof value === "string");
  return [
    ...secretsIn(text),
    ...messages.map(({ range }) => range),
    ...[...new Set([...pieces, ...values])].filter(Boolean).flatMap((value) => occurrences(text, value)),
    ...FORMS.flatMap((form) => [...text.matchAll(form)].map((match) => match.indices![1]!)),
  ];
}

function occurrences(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) spans.push([at, at + value.length]);
  return spans;
}
