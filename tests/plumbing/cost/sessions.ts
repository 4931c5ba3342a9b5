// Claude Code and Pi sessions in which only the usage matters.
import { claude, pi } from "../../support/dialects/mod.ts";
import { bash, install, turn } from "../../support/story.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export interface Shape {
  turns: number;
  /** Requests in each turn. */
  requests: number;
  /** What each request adds to the context, which starts at 20,000 tokens. */
  growth: number;
  start?: number;
  /** By turn: the pause before its prompt. The cache does not outlast one of over an hour. */
  pauses?: Record<number, number>;
}

/** The requests of such a session, ten seconds apart. */
export function requestsOf({ turns, requests, growth, start = Date.UTC(2026, 5, 1), pauses = {} }: Shape) {
  let time = start;
  return Array.from({ length: turns * requests }, (_, at) => {
    const prompted = at % requests === 0, pause = prompted ? pauses[at / requests] ?? 2 * MINUTE : 10_000;
    const sent = 20_000 + at * growth, cacheRead = at === 0 || pause > HOUR ? 0 : sent - growth;
    const usage = { input: 0, cacheRead, cacheWrite: sent - cacheRead, hourWrite: sent - cacheRead, output: 100 };
    return { kind: "conversation", id: `${start}-${at}`, time: time += pause, prompted, ...usage };
  });
}

export function installUsage(home, dialect: typeof claude | typeof pi, shape: Shape, change = (records) => records) {
  const steps = Array.from({ length: shape.requests - 1 }, (_, n) => bash(`make ${n}`, "ok"));
  const story = Array.from({ length: shape.turns }, (_, n) => turn(`prompt ${n}`, "Done.", steps));
  const requests = requestsOf(shape), waiting = [...requests];
  const installed = install(home, dialect, story, {
    change(records) {
      const known = new Map();
      for (const record of records.filter(({ message }) => message?.role === "assistant")) {
        const key = record.message.id ?? record;
        if (!known.has(key)) known.set(key, waiting.shift());
        const { id, time, input, cacheRead, cacheWrite, output } = known.get(key);
        record.timestamp = new Date(time).toISOString();
        if (dialect === pi) Object.assign(record.message.usage, { input, cacheRead, cacheWrite, output });
        else {
          record.message.id = `msg_${id}`;
          record.message.usage = {
            input_tokens: input,
            cache_read_input_tokens: cacheRead,
            cache_creation_input_tokens: cacheWrite,
            cache_creation: { ephemeral_1h_input_tokens: cacheWrite },
            output_tokens: output,
          };
        }
      }
      return change(records);
    },
  });
  return { ...installed, requests, end: requests.at(-1)!.time };
}
