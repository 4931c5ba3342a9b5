// Damage of the sorts that crashes, second writers, proxies and other editors do, for records of any agent.
import * as fc from "fast-check";

const ID = /^(uuid|id)$/, PARENT = /^(parentUuid|parentId|firstKeptEntryId)$/;
const CALL_ID = /^(tool_use_id|toolCallId|call_id|callID)$/;
const ODD_VALUES = ["", " ", "half \ud83d", "a.b c\0", "x".repeat(300), null, 7, [], {}];

/** Every member of a value, at any depth, as its holder and its key. */
function membersOf(value): [Record<string, unknown>, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...membersOf(value[key])]);
}

const pick = <T>(list: T[], number: number): T | undefined => list[number % list.length];
const named = (value, pattern: RegExp) => membersOf(value).filter(([, key]) => pattern.test(key));

function set(member: [Record<string, unknown>, string] | undefined, value: unknown) {
  if (member) member[0][member[1]] = structuredClone(value);
}

/** Replaces a text wherever it is a value. */
function rename(records, from: unknown, to: unknown) {
  for (const [holder, key] of membersOf(records)) if (holder[key] === from) holder[key] = to;
}

function callId(records, number: number) {
  const [holder, key] = pick(named(records, CALL_ID), number) ?? [];
  return holder?.[key!] ?? "none";
}

/** `at` is a record's position, and `other` and `more` are any numbers. A torn line becomes a string. */
const DAMAGE = {
  lose: (records, at) => records.splice(at, 1),
  double: (records, at, other) => records.splice(at + other % 3, 0, structuredClone(records[at])),
  move: (records, at, other) => records.splice(other % records.length, 0, ...records.splice(at, 1)),
  tear: (records, at, other) => records[at] = JSON.stringify(records[at]).slice(0, 1 + other % 80),
  /** Two lines change what they say, and keep their links. */
  exchange(records, at, other) {
    const [one, next] = [records[at], records[at + 1 + other % 4]];
    if (!one?.message || !next?.message) return;
    [one.message, next.message, one.type, next.type] = [next.message, one.message, next.type, one.type];
  },
  unlink: (records, _at, other, more) => set(pick(named(records, PARENT), other), more % 2 ? null : "nowhere"),
  mislink(records, at, other) {
    const [holder, key] = named(records[at], ID).at(-1) ?? [];
    set(pick(named(records, PARENT), other), holder?.[key!] ?? null);
  },
  shareCallId: (records, _at, other, more) => rename(records, callId(records, other), callId(records, more)),
  spoilCallId: (records, _at, other, more) => rename(records, callId(records, other), ODD_VALUES[more % 5]),
  spoilContent(records, _at, other, more) {
    const content = /^(text|content|output|name|input|arguments|data|signature|encrypted_content|media_type|mimeType)$/;
    set(pick(named(records, content), other), pick(ODD_VALUES, more));
  },
  spoilAnything: (records, at, other, more) => set(pick(membersOf(records[at]), other), pick(ODD_VALUES, more)),
  loseField(records, at, other) {
    const [holder, key] = pick(membersOf(records[at]), other) ?? [];
    if (holder) delete holder[key!];
  },
};

export const damages = fc.array(
  fc.tuple(fc.constantFrom(...Object.keys(DAMAGE)), fc.nat(999), fc.nat(999), fc.nat(999)),
  { minLength: 1, maxLength: 4 },
);

/** The text of a session with these records and this damage. */
export function damaged(source: unknown[], chosen: [string, number, number, number][]): string {
  const records = JSON.parse(JSON.stringify(source));
  for (const [name, at, other, more] of chosen) DAMAGE[name](records, at % records.length, other, more);
  return records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");
}
