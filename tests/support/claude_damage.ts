import { claude } from "./dialects/claude.ts";
import type { Scratch } from "./scratch.ts";
import { bash, compaction, having, install, PIXEL, type Story, turn } from "./story.ts";

/** Every prompt and answer of `DAMAGED_STORY`. */
export const SAID = ["first prompt", "first answer", "second prompt", "second answer", "third prompt", "third answer"];

export const DAMAGED_STORY: Story = [
  turn(SAID[0], SAID[1], [bash("ls", "notes.txt")]),
  { prompt: SAID[2], responses: [{ thinking: "Hmm.", steps: [bash("make", "built")] }, { text: SAID[3] }] },
  turn(SAID[4], SAID[5]),
];

const blockOf = (records, text: string) => having(records, text).message.content[0];

function without(records, text: string) {
  const line = having(records, text);
  for (const record of records) if (record.parentUuid === line.uuid) record.parentUuid = line.parentUuid;
  return records.filter((record) => record !== line);
}

function wideImage(side: number) {
  const bytes = Uint8Array.fromBase64(PIXEL);
  new DataView(bytes.buffer).setUint32(16, side);
  return { type: "image", source: { type: "base64", media_type: "image/png", data: bytes.toBase64() } };
}

/** The ways in which a Claude Code session gets damaged: the code that `fsck` gives, and a change to the records. */
export const CLAUDE_DAMAGE: Record<
  string,
  { code: string; change(records): unknown[] | void; story?: Story; usage?: number; spoil?(text: string): string }
> = {
  "a torn last line": { code: "unreadable-line", change() {}, spoil: (text) => `${text}{"type":"user","mess` },
  "a line of NUL bytes": { code: "unreadable-line", change() {}, spoil: (text) => `${text}\0\0\0\0\n` },
  "a record behind a torn one": {
    code: "unreadable-line",
    change() {},
    spoil: (text) => text.replace(/^(?=.*second prompt)/m, '{"type":"user","mess'),
  },
  "a call without a result": { code: "unanswered-call", change: (records) => without(records, "notes.txt") },
  "a result without a call": { code: "orphan-result", change: (records) => without(records, '"command":"ls"') },
  "a parent that was never written": {
    code: "missing-parent",
    change: (records) => void (having(records, SAID[2]).parentUuid = crypto.randomUUID()),
  },
  "a null parent in mid-file": {
    code: "null-parent",
    change: (records) => void (having(records, SAID[2]).parentUuid = null),
  },
  "a first reply without a parent": { code: "null-parent", change: (records) => void (records[1].parentUuid = null) },
  "a cycle": {
    code: "parent-cycle",
    change: (records) => void (having(records, SAID[2]).parentUuid = having(records, SAID[3]).uuid),
  },
  "a leaf pointer behind the tail": {
    code: "leaf-behind",
    change: (records) => [...records, { type: "last-prompt", leafUuid: having(records, SAID[1]).uuid, explicit: true }],
  },
  "a compaction that keeps a missing line": {
    code: "missing-kept-line",
    story: [turn(SAID[0], SAID[1]), compaction("All so far.", true), turn(SAID[2], SAID[3]), turn(SAID[4], SAID[5])],
    change: (records) =>
      void having(records, "compact_boundary").compactMetadata.preservedMessages.uuids.push(crypto.randomUUID()),
  },
  "an empty text": {
    code: "empty-content",
    change: (records) =>
      void (having(records, SAID[2]).message.content = [{ type: "text", text: "" }, { type: "text", text: SAID[2] }]),
  },
  "an empty error result": {
    code: "empty-error",
    change: (records) => void Object.assign(blockOf(records, "built"), { content: "", is_error: true }),
  },
  "a lone surrogate": {
    code: "lone-surrogate",
    change: (records) => void (blockOf(records, "built").content = "built \ud83d"),
  },
  "thinking with an empty signature": {
    code: "bad-signature",
    change: (records) => void (blockOf(records, "Hmm.").signature = ""),
  },
  "thinking with a cut signature": {
    code: "bad-signature",
    change: (records) => void (blockOf(records, "Hmm.").signature = "EqQBCkYIBxgCKkD3".padEnd(100, "x")),
  },
  "an image over 10 MB inside a result": {
    code: "oversized-image",
    change(records) {
      const image = wideImage(100);
      image.source.data = image.source.data.slice(0, 64) + "A".repeat(11 << 20);
      blockOf(records, "built").content = [{ type: "text", text: "built" }, image];
    },
  },
  "an image over 2,000 px among many": {
    code: "oversized-image",
    change: (records) =>
      void (blockOf(records, "built").content = [wideImage(2400), ...Array.from({ length: 21 }, () => wideImage(10))]),
  },
  "usage counters far above the content": { code: "stale-usage", usage: 990_000, change() {} },
};

export function installDamaged(home: Scratch, shape: string): string {
  const { story = DAMAGED_STORY, change, usage = 1000, spoil = String } = CLAUDE_DAMAGE[shape];
  const { path } = install(home, claude, story, { change, usage });
  Deno.writeTextFileSync(path, spoil(Deno.readTextFileSync(path)));
  return path;
}
