import { AGENTS } from "../../plumbing/agents/mod.ts";
import type { Agent } from "../../plumbing/model/agent.ts";
import { sessionFileAt } from "../../plumbing/read/read_session.ts";
import { ALL_DIALECTS } from "../../tests/support/dialects/mod.ts";
import {
  compaction,
  type Dialect,
  listing,
  type ResponseSpec,
  type StepSpec,
  type Story,
  toLines,
} from "../../tests/support/story.ts";
import { Random } from "../bench/random.ts";
import { CURSOR_DIALECTS } from "./cursor_dialects.ts";
import { mutateSession } from "./mutate_session.ts";

/** A session to try, and the seed of all that is then chosen at random. */
export interface Case {
  readonly seed: number;
  readonly agent: Agent;
  readonly bytes: Uint8Array;
}

/** A mutant of one of `files`, or of a made-up session. Now and then it is given to the wrong agent. */
export function makeCase(seed: number, files: readonly string[]): Case {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  const { agent, bytes } = files.length ? fromFile(random.pick(files)) : madeUp(random);
  return { seed, agent: random.chance(0.03) ? random.pick(AGENTS) : agent, bytes: mutateSession(bytes, random) };
}

function fromFile(path: string): Omit<Case, "seed"> {
  return { agent: sessionFileAt(path).agent, bytes: Deno.readFileSync(path) };
}

function madeUp(random: Random): Omit<Case, "seed"> {
  const dialect = random.pick(random.chance(0.15) ? CURSOR_DIALECTS : ALL_DIALECTS),
    usage = random.chance(0.1) ? 900_000 : 1000;
  const uuid = random.uuid(), { id = String, file = toLines } = dialect as Partial<Dialect>;
  const records = dialect.records(inventStory(random), { id: id(uuid), cwd: "/project", start: 1.78e12, usage });
  // Most mutations work on lines, and an export is read as the same lines.
  return {
    agent: AGENTS.find(({ name }) => name === dialect.name)!,
    bytes: new TextEncoder().encode((random.chance(0.3) ? file : toLines)(records)),
  };
}

function inventStory(random: Random): Story {
  const some = <T>(most: number, make: () => T): T[] => Array.from({ length: random.between(1, most) }, make);
  const words = (chance: number): string | undefined => random.chance(chance) ? `text ${random.hex(8)}` : undefined;
  const step = (): StepSpec => ({
    tool: random.pick(["read", "bash", "edit"] as const),
    target: `src/${random.hex(1)}.ts`,
    result: listing(`rows${random.hex(4)}`, random.skewed(1, 30)),
    failed: random.chance(0.2),
    image: random.chance(0.1),
  });
  const response = (): ResponseSpec => ({ thinking: words(0.3), text: words(0.3), steps: some(3, step) });
  return some(4, () => [
    {
      prompt: words(1)!,
      image: random.chance(0.1),
      responses: [...some(3, response).slice(1), { thinking: words(0.3), text: words(1) }],
    },
    ...random.chance(0.2) ? [compaction("A summary.", random.chance(0.5))] : [],
  ]).flat();
}
