/** Pi sessions for the tests here and for those with the real client. */
import { pi } from "../../../support/dialects/pi.ts";
import type { Scratch } from "../../../support/scratch.ts";
import { bash, compaction, install, PIXEL, type Story, turn } from "../../../support/story.ts";

/** Three turns. Each is a prompt, thinking with a call, its result and an answer, at indices 3-6, 7-10 and 11-14. */
export const THREE: Story = ["one", "two", "three"].map((name) => ({
  prompt: `prompt ${name}`,
  responses: [
    { thinking: `thought ${name}`, steps: [bash(`make ${name}`, `output ${name}`)] },
    { text: `answer ${name}` },
  ],
}));

/** The compaction is at index 11, and keeps the turn at 7-10. */
export const COMPACTED: Story = [
  THREE[0],
  THREE[1],
  compaction("the summary", true),
  turn("prompt three", "answer three"),
];

/** Adds entries, each as a child of the one before it unless it names its parent. */
export function append(records, ...entries) {
  for (const entry of entries) {
    const { id: parentId, timestamp } = records.at(-1);
    records.push({ id: String(records.length).padStart(8, "0"), parentId, timestamp, ...entry });
  }
}

export const said = (role: string, text: string, fields = {}) => ({
  type: "message",
  message: { role, content: [{ type: "text", text }], ...fields },
});

export function toVersion1(records) {
  const ids = records.map(({ id }) => id);
  delete records[0].version;
  for (const record of records.slice(1)) {
    if (record.firstKeptEntryId) record.firstKeptEntryIndex = ids.indexOf(record.firstKeptEntryId);
    for (const field of ["id", "parentId", "firstKeptEntryId"]) delete record[field];
  }
}

export function toClaude(records) {
  for (const { message } of records) {
    if (message?.role !== "assistant") continue;
    Object.assign(message, { api: "anthropic-messages", provider: "anthropic", model: "claude-opus-4-6" });
    for (const block of message.content) if (block.thinking) block.thinkingSignature = btoa(block.thinking.padEnd(120));
  }
}

interface Damage {
  name: string;
  code: string;
  story?: Story;
  usage?: number;
  change?: (records) => unknown;
  /** Changes the file's text. */
  tear?: (text: string) => string;
  /** What cannot be had back, besides what a compaction stands for. */
  lost?: string[];
}

export const DAMAGES: Damage[] = [
  { name: "a torn last line", code: "unreadable-line", tear: (text) => `${text}{"type":"message","id":"12` },
  { name: "a torn header", code: "unreadable-line", tear: (text) => text.slice(20) },
  {
    name: "a line of NUL bytes in an entry's place",
    code: "missing-parent",
    tear: (text) => text.replace(/.*answer one.*/, "\0\0\0"),
    lost: ["answer one"],
  },
  { name: "a missing parent", code: "missing-parent", change: (all) => all[7].parentId = "deadbeef" },
  { name: "a null parent", code: "null-parent", change: (all) => all[7].parentId = null },
  { name: "a cycle", code: "parent-cycle", change: (all) => all[7].parentId = all[12].id },
  { name: "a cycle through the root", code: "parent-cycle", change: (all) => all[1].parentId = all[5].id },
  { name: "a last line without an id", code: "null-parent", change: (all) => all.push({ type: "custom", data: {} }) },
  {
    name: "a last line without a parent",
    code: "null-parent",
    change: (all) => append(all, { type: "session_info", parentId: null, name: "Named" }),
  },
  {
    name: "a dangling firstKeptEntryId",
    code: "missing-kept-line",
    story: COMPACTED,
    change: (all) => all[11].firstKeptEntryId = "deadbeef",
  },
  {
    name: "a firstKeptEntryIndex past the end",
    code: "missing-kept-line",
    story: COMPACTED,
    change: (all) => (toVersion1(all), all[11].firstKeptEntryIndex = 99),
  },
  {
    name: "a break in what a compaction keeps",
    code: "null-parent",
    story: COMPACTED,
    change: (all) => all[10].parentId = null,
  },
  {
    name: "a result without its call",
    code: "orphan-result",
    change: (all) => all[9].message.toolCallId = "call_none",
  },
  {
    name: "a result whose call is compacted away",
    code: "orphan-result",
    story: COMPACTED,
    change: (all) => all[11].firstKeptEntryId = all[9].id,
    lost: ["prompt two"],
  },
  {
    name: "a result after the next answer",
    code: "misplaced-result",
    change: (all) => [all[9].message, all[10].message] = [all[10].message, all[9].message],
  },
  {
    name: "a call without its result",
    code: "unanswered-call",
    change: (all) => (all[10].parentId = all[8].id, all.splice(9, 1)),
  },
  {
    name: "an empty prompt",
    code: "empty-content",
    change: (all) => append(all, said("user", "")),
  },
  {
    name: "an empty error",
    code: "empty-error",
    change: (all) => Object.assign(all[9].message, { content: [], isError: true }),
  },
  { name: "half a character", code: "lone-surrogate", change: (all) => all[9].message.content[0].text += "\ud83d" },
  {
    name: "a cut signature",
    code: "bad-signature",
    change: (all) => all[8].message.content[0].thinkingSignature = '{"type":"reasoning","id":"rs_',
  },
  {
    name: "an empty signature from Claude",
    code: "bad-signature",
    change: (all) => (toClaude(all), all[8].message.content[0].thinkingSignature = ""),
  },
  {
    name: "an image over 10 MB",
    code: "oversized-image",
    change: (all) => {
      toClaude(all);
      all[9].message.content.push({
        type: "image",
        mimeType: "image/png",
        data: PIXEL.slice(0, 64) + "A".repeat(11e6),
      });
    },
  },
  {
    name: "an answer before any prompt",
    code: "assistant-first",
    change: (all) => (all[4].parentId = all[2].id, all.splice(3, 1)),
    lost: ["prompt one"],
  },
  { name: "stale counters", code: "stale-usage", usage: 399_000 },
];

/** Writes a damaged session, and says which texts its repair must send. */
export function installDamage(home: Scratch, { story = THREE, usage = 1000, change, tear, lost = [] }: Damage) {
  const { path } = install(home, pi, story, { usage, change: (records) => void change?.(records) });
  if (tear) Deno.writeTextFileSync(path, tear(Deno.readTextFileSync(path)));
  const turns = story === THREE ? ["one", "two", "three"] : ["two", "three"];
  return { path, whole: turns.flatMap((n) => [`prompt ${n}`, `answer ${n}`]).filter((text) => !lost.includes(text)) };
}
