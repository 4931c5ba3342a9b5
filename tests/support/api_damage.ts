// Sessions whose lines all link up, and which an API refuses or a client sends only in part.
import { claude, codex, pi } from "./dialects/mod.ts";
import type { Scratch } from "./scratch.ts";
import { bash, type Dialect, install, PIXEL, type Story, turn } from "./story.ts";

const STORY: Story = [
  turn("first prompt", "first answer", [bash("first command", "first output")]),
  { ...turn("second prompt", "second answer", [bash("second command", "second output")]), image: true },
  turn("third prompt", "third answer"),
];

/** All that a repair must send. */
export const WHOLE = [
  ...["first", "second"].flatMap((n) => [`${n} prompt`, `${n} command`, `${n} output`, `${n} answer`]),
  "third prompt",
  "third answer",
];

export interface ApiDamage {
  dialect: Dialect;
  name: string;
  code: string;
  /** The real client sends it as it is, and the mock refuses it. Otherwise the client covers it up, at a loss. */
  refused?: boolean;
  /** The kinds of block that the repair removes or stubs. */
  removes?: string[];
  change(records): unknown;
}

const isSent = ({ type }) => type !== "event_msg";
const lineOf = (records, text: string) => records.find((one) => isSent(one) && JSON.stringify(one).includes(text));
const blocksOf = (records, text: string) => lineOf(records, text).message.content;
const itemOf = (records, text: string) => lineOf(records, text).payload;

function replace(records, from: string, to: string) {
  records.splice(0, Infinity, ...JSON.parse(JSON.stringify(records).replaceAll(from, to)));
}

/** Links the records into one chain as they now stand. */
function rechain(records) {
  records.forEach((record, at) => {
    if ("uuid" in record) record.parentUuid = records[at - 1]?.uuid ?? null;
    if ("parentId" in record && at > 1) record.parentId = records[at - 1].id;
    if ("ordinal" in record) record.ordinal = at;
  });
}

function move(records, text: string, after: string) {
  const [line] = records.splice(records.indexOf(lineOf(records, text)), 1);
  records.splice(records.indexOf(lineOf(records, after)) + 1, 0, line);
  rechain(records);
}

/** Writes a line a second time, under an id of its own. */
function double(records, text: string, change = (_copy) => {}) {
  const line = lineOf(records, text), copy = structuredClone(line);
  for (const field of ["uuid", "id"]) if (field in copy) copy[field] = crypto.randomUUID();
  change(copy);
  records.splice(records.indexOf(line) + 1, 0, copy);
  rechain(records);
}

const NOT_AN_IMAGE = btoa("<html>404</html>");
const CUT_PIXEL = PIXEL.slice(0, 68);
const padded = (bytes: number) => btoa(atob(PIXEL) + "\0".repeat(bytes));
const source = (type: string, media_type: string, data: string) => ({
  type,
  source: { type: "base64", media_type, data },
});

const CLAUDE: Omit<ApiDamage, "dialect">[] = [
  {
    name: "a call id from another provider",
    code: "bad-call-id",
    refused: true,
    change: (all) => replace(all, blocksOf(all, "first command")[0].id, "functions.Bash:0"),
  },
  {
    name: "a call without a name",
    code: "bad-tool-name",
    refused: true,
    change: (all) => blocksOf(all, "first command")[0].name = "",
  },
  {
    name: "arguments as a string",
    code: "bad-arguments",
    change: (all) => blocksOf(all, "first command")[0].input = '{"command":"first command"}',
  },
  {
    name: "one id for two calls",
    code: "repeated-call",
    change: (all) => replace(all, blocksOf(all, "second command")[0].id, blocksOf(all, "first command")[0].id),
  },
  {
    name: "a call that two responses have",
    code: "repeated-call",
    removes: ["call"],
    change: (all) => double(all, "first command", ({ message }) => message.id = "msg_again"),
  },
  {
    name: "a result after a later turn's answer",
    code: "misplaced-result",
    change: (all) => move(all, "first output", "second answer"),
  },
  {
    name: "a server tool's result without its call",
    code: "orphan-result",
    refused: true,
    removes: ["result"],
    change: (all) =>
      blocksOf(all, "first answer").unshift({
        type: "web_search_tool_result",
        tool_use_id: "srvtoolu_01",
        content: [],
      }),
  },
  {
    name: "another provider's server tool",
    code: "server-tool",
    removes: ["call", "result"],
    change: (all) =>
      blocksOf(all, "first answer").unshift(
        { type: "server_tool_use", id: "call_1", name: "webReader", input: {} },
        { type: "tool_result", tool_use_id: "call_1", content: "a page" },
      ),
  },
  {
    name: "a PNG that says it is a JPEG",
    code: "wrong-media-type",
    refused: true,
    change: (all) => replace(all, "image/png", "image/jpeg"),
  },
  {
    name: "a PNG without its end",
    code: "bad-media",
    refused: true,
    removes: ["image"],
    change: (all) => replace(all, PIXEL, CUT_PIXEL),
  },
  {
    name: "a web page that says it is a PDF",
    code: "bad-media",
    refused: true,
    removes: ["image"],
    change: (all) => blocksOf(all, "second prompt").push(source("document", "application/pdf", NOT_AN_IMAGE)),
  },
  {
    name: "a PDF of over 600 pages",
    code: "oversized-image",
    refused: true,
    removes: ["image"],
    change: (all) =>
      blocksOf(all, "second prompt").push(
        source("document", "application/pdf", btoa(`%PDF-${"/Type /Page ".repeat(601)}`)),
      ),
  },
  {
    name: "a request over 32 MB",
    code: "oversized-request",
    refused: true,
    removes: ["image", "image"],
    change: (all) => blocksOf(all, "second prompt").push(...Array(7).fill(source("image", "image/png", padded(3.8e6)))),
  },
];

const CODEX: Omit<ApiDamage, "dialect">[] = [
  {
    name: "a name with NUL bytes",
    code: "bad-tool-name",
    refused: true,
    change: (all) => itemOf(all, "first command").name += "\0\0",
  },
  {
    name: "a call id over 64 characters",
    code: "bad-call-id",
    refused: true,
    change: (all) => replace(all, itemOf(all, "first command").call_id, "call_".padEnd(80, "x")),
  },
  {
    name: "arguments as an object",
    code: "bad-arguments",
    change: (all) => itemOf(all, "first command").arguments = { cmd: "first command" },
  },
  {
    name: "an item id of another type",
    code: "bad-item-id",
    refused: true,
    change: (all) => itemOf(all, "first command").id = "ctc_1",
  },
  {
    name: "a call that was written twice",
    code: "repeated-call",
    refused: true,
    removes: ["call"],
    change: (all) => double(all, "first command"),
  },
  {
    name: "a result that was written twice",
    code: "repeated-result",
    refused: true,
    removes: ["result"],
    change: (all) => double(all, "first output"),
  },
  {
    name: "a result before its call",
    code: "misplaced-result",
    refused: true,
    change: (all) => move(all, "first command", "first output"),
  },
  {
    name: "an image that is a path",
    code: "bad-media",
    refused: true,
    removes: ["image"],
    change: (all) => replace(all, `data:image/png;base64,${PIXEL}`, "/tmp/shot.png"),
  },
];

const PI: Omit<ApiDamage, "dialect">[] = [
  {
    name: "a call without a name",
    code: "bad-tool-name",
    refused: true,
    change: (all) => blocksOf(all, "first command")[0].name = "",
  },
  {
    name: "a call without an id",
    code: "bad-call-id",
    refused: true,
    change: (all) => replace(all, blocksOf(all, "first command")[0].id, ""),
  },
  {
    name: "arguments as a string",
    code: "bad-arguments",
    change: (all) => blocksOf(all, "first command")[0].arguments = "first command",
  },
  {
    name: "a result that was written twice",
    code: "repeated-result",
    refused: true,
    removes: ["result"],
    change: (all) => double(all, "first output"),
  },
  {
    name: "an extension's message inside a step",
    code: "misplaced-result",
    refused: true,
    change: (all) =>
      double(all, "first command", (copy) => {
        delete copy.message;
        Object.assign(copy, { type: "custom_message", customType: "verify", content: "checks ran", display: true });
      }),
  },
  {
    name: "a web page that says it is a PNG",
    code: "bad-media",
    refused: true,
    removes: ["image"],
    change: (all) => replace(all, PIXEL, NOT_AN_IMAGE),
  },
];

export const API_DAMAGE: ApiDamage[] = [
  ...CLAUDE.map((damage) => ({ ...damage, dialect: claude })),
  ...CODEX.map((damage) => ({ ...damage, dialect: codex })),
  ...PI.map((damage) => ({ ...damage, dialect: pi })),
];

export function installApiDamage(home: Scratch, { dialect, change }: Pick<ApiDamage, "dialect" | "change">): string {
  return install(home, dialect, STORY, { change: (records) => void change(records) }).path;
}

/** Ends a session in an error of the API's, as each client records it. */
export function endInError(records, text: string): void {
  const last = records.at(-1), { timestamp } = last;
  if ("uuid" in last) {
    const message = {
      role: "assistant",
      model: "<synthetic>",
      content: [{ type: "text", text: `API Error: ${text}` }],
    };
    records.push({ ...last, uuid: crypto.randomUUID(), parentUuid: last.uuid, isApiErrorMessage: true, message });
  } else if ("parentId" in last) {
    const message = { ...last.message, content: [], stopReason: "error", errorMessage: text };
    records.push({ type: "message", id: `error${records.length}`, parentId: last.id, timestamp, message });
  } else {
    const payload = { type: "task_complete", turn_id: last.payload.turn_id, error: { message: text } };
    records.push({ timestamp, ordinal: records.length, type: "event_msg", payload });
  }
}
