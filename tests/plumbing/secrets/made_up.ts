import * as fc from "fast-check";

// Made up, and assembled here so that no scanner takes the tests for a leak.
export const BODY = "Zq81xW7vTk0pLm42Hd9RcY3nFs6BgJ5e";
export const KEY = ["sk", "live", BODY].join("_");

const body = (length: number) =>
  fc.shuffledSubarray([...`${BODY}aAbCDEGhiIoOuUwXyz`], { minLength: length, maxLength: length }).map((all) =>
    all.join("")
  );

/** A secret, and a line of text that gives it away. */
export const leaks: fc.Arbitrary<{ secret: string; line: string }> = fc.oneof(
  fc.tuple(fc.constantFrom("sk-ant-api03-", "sk_live_", "ghp_", "xoxb-", "AIza", "glpat-"), body(36))
    .map((parts) => ({ secret: parts.join("") + "7", line: parts.join("") + "7" })),
  fc.tuple(
    fc.constantFrom(
      "PASSWORD=@",
      'db: {"password": "@"}',
      "mysql --password @",
      "My password is @.",
      "pg://me:@\x40db/a",
    ),
    fc.constantFrom("Tr0ub4dor&3x", "hunter2024!", "pässwört#42", "k9^mQ_zz%1"),
  ).map(([form, secret]) => ({ secret, line: form.replace("@", secret) })),
  fc.tuple(fc.constantFrom("API_KEY=", "Authorization: Bearer ", "secret: "), fc.stringMatching(/^9f[0-9a-f]{30}$/))
    .map(([label, secret]) => ({ secret, line: label + secret })),
);
