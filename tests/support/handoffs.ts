import { claude, codex, copilot, pi } from "./dialects/mod.ts";
import { opencode } from "./dialects/opencode.ts";
import type { Scratch } from "./scratch.ts";
import { bash, type Dialect, install, listing, read, type Setting, turn } from "./story.ts";

export const AGENTS: Dialect[] = [claude, codex, pi, opencode, copilot];

export const PROMPTS = ["prompt one", "prompt two é界😀", "prompt three"];
export const ANSWERS = ["answer one", "answer two", "answer three"];

const STORY = [
  turn(PROMPTS[0], ANSWERS[0], [
    read("src/rows.ts", listing("oldRows", 200)),
    bash("make", "error: BUILD_OUTPUT", true),
  ]),
  { prompt: PROMPTS[1], image: true, responses: [{ thinking: "PRIVATE_THOUGHT", text: ANSWERS[1] }] },
  turn(PROMPTS[2], ANSWERS[2], [bash("make check", "LATEST_OUTPUT")]),
];
const REWOUND = turn("prompt REWOUND", "answer REWOUND");

const holding = (records, text: string) => records.findLast((record) => JSON.stringify(record).includes(text));

/** How each client takes back the last turn. Copilot CLI cuts its file. */
const REWINDS = {
  claude(records) {
    const { uuid, sessionId } = holding(records, ANSWERS[2]);
    records.push({ type: "last-prompt", leafUuid: uuid, explicit: true, rewound: true, sessionId });
  },
  codex(records) {
    const { timestamp, ordinal } = records.at(-1), payload = { type: "thread_rolled_back", num_turns: 1 };
    records.push({ timestamp, ordinal: ordinal && ordinal + 1, type: "event_msg", payload });
  },
  pi(records) {
    const { id: parentId, timestamp } = holding(records, ANSWERS[2]);
    records.push({ type: "custom", id: "moved", parentId, timestamp, customType: "tree" });
  },
  opencode(records) {
    records[0].revert = { messageID: holding(records, REWOUND.prompt).id };
  },
  copilot: (records) => records.slice(0, records.indexOf(holding(records, ANSWERS[2])) + 2),
};

/** A session with `PROMPTS` and `ANSWERS`, thinking, an image, old and recent steps, and a turn that was rewound. */
export function installSource(home: Scratch, dialect: Dialect, setting: Partial<Setting> = {}) {
  return install(home, dialect, [...STORY, REWOUND], { ...setting, change: REWINDS[dialect.name] });
}
