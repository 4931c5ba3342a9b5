import { join } from "pathe";
import { PareError } from "../../plumbing/errors.ts";
import { writeHandoff } from "../../plumbing/handoff/write_handoff.ts";
import type { Edit } from "../../plumbing/model/edit.ts";
import { FAULT_KINDS } from "../../plumbing/model/fault.ts";
import { asEdit, parseSelection, type Selection } from "../../plumbing/model/selection.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { pickRepairs } from "../../plumbing/pick/pick_repairs.ts";
import { pickStale } from "../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../plumbing/plan/pair_closure.ts";
import { relink } from "../../plumbing/plan/relink.ts";
import { catMsg } from "../../plumbing/read/cat_msg.ts";
import { checkSession } from "../../plumbing/read/check_session.ts";
import { lsBlocks } from "../../plumbing/read/ls_blocks.ts";
import { lsTurns } from "../../plumbing/read/ls_turns.ts";
import { readSession, sessionFileAt } from "../../plumbing/read/read_session.ts";
import { writeFork } from "../../plumbing/write/write_fork.ts";
import { Random } from "../bench/random.ts";
import type { Case } from "./make_case.ts";
import { mutateJson } from "./mutate_json.ts";

export interface Problem {
  /** The same for cases that share a cause. */
  readonly problem: string;
  readonly detail: string;
}

type Planner = (session: Session, random: Random) => Edit[];

const SOURCE_ID = "00000000-0000-4000-8000-00000000f022";
const OPS = ["drop", "stub", "fold", "note", "mend", "relink", "flatten"];

const PLANNERS: Readonly<Record<string, Planner>> = {
  "trim": (session, random) => complete(session, pickStale(session, { keep: random.between(0, 2) })),
  "trim to a budget": (session, random) => complete(session, pickStale(session, { budget: random.skewed(50, 5000) })),
  "repair": (session, random) => complete(session, pickRepairs(session, { dropThinking: random.chance(0.3) })),
  "delete": (session, random) => complete(session, [random.pick(session.messages).index]),
  "cut": (session, random) => complete(session, [random.pick(session.messages).index], "pair"),
  "odd records": (session, random) => complete(session, oddRecords(session, random), "pair"),
  "a mutated plan": (session, random) => {
    const plan = PLANNERS[random.pick(["trim", "delete", "cut"])](session, random);
    return throughPipe(plan, random).map(asEdit);
  },
};

/** Reads a session with every reader, and forks it in every way. Any `PareError` is a fair answer. */
export async function runCase(
  { seed, agent, bytes }: Case,
  folder: string,
): Promise<{ forks: number; problems: Problem[] }> {
  const path = join(folder, `${SOURCE_ID}.jsonl`), output = join(folder, "fork.jsonl"), problems: Problem[] = [];
  const attempt = async <T>(work: () => T | Promise<T>, context: () => string): Promise<T | undefined> => {
    try {
      return await work();
    } catch (error) {
      if (error instanceof PareError) return;
      const [what, where = ""] = String((error as Error).stack).split("\n");
      problems.push({ problem: `${agent.name}: ${what} ${where.trim()}`, detail: context() });
    }
  };
  Deno.writeFileSync(path, bytes);
  await attempt(() => sessionFileAt(path), () => "detecting the agent");
  const session = await attempt(() => readSession(sessionFileAt(path, { agent })), () => "reading");
  if (!session) return { forks: 0, problems };
  await attempt(async () => [await lsTurns(session), ...lsBlocks(session), ...catMsg(session)], () => "listing");
  // These two read no settings of their own.
  const to = agent.name === "claude" ? "copilot" : "claude";
  await attempt(() => writeHandoff(session, { to, dryRun: true }), () => "handing off");
  let forks = 0;
  for (const [number, [name, planner]] of Object.entries(PLANNERS).entries()) {
    let edits: Edit[] = [];
    const describe = (): string => `${name}: ${edits.map(spell).join(", ")}`.slice(0, 400);
    await attempt(async () => {
      edits = planner(session, new Random(Math.imul(seed, 0x2c1b3c6d) ^ number << 20));
      await writeFork(session, edits, { output });
      forks++;
      const added = await addedFault(session, output).finally(() => Deno.removeSync(output));
      if (added) problems.push({ problem: `${agent.name}: ${added}`, detail: describe() });
    }, describe);
  }
  return { forks, problems };
}

function complete(session: Session, selection: readonly Selection[], scope?: "pair"): Edit[] {
  return relink(session, pairClosure(session, selection, { scope }));
}

/** Records that are well formed, and need make no sense. */
function oddRecords(session: Session, random: Random): Selection[] {
  const records = Array.from({ length: random.between(1, 3) }, () => ({
    op: random.pick(OPS),
    index: random.between(0, session.messages.length),
    block: random.pick([undefined, undefined, 0, 1]),
    keep: random.skewed(1, 50),
    text: "A note.",
    fix: random.pick(Object.keys(FAULT_KINDS)),
    to: random.pick(session.messages).id,
  }));
  return random.chance(0.3) ? throughPipe(records, random) : records.map(parseSelection);
}

/** What the next stage reads if a script in between goes wrong. */
function throughPipe(records: readonly object[], random: Random): Selection[] {
  const copies: unknown[] = JSON.parse(JSON.stringify(records));
  if (random.chance(0.3)) copies.splice(random.between(0, copies.length), 1, ...copies.slice(0, random.between(0, 1)));
  else mutateJson(copies, random);
  return copies.map(parseSelection);
}

/** The writer checks an index that it builds as it goes. This checks the bytes that it wrote. */
async function addedFault(source: Session, path: string): Promise<string | undefined> {
  const fork = await readSession(sessionFileAt(path, { agent: source.agent })).catch((error: Error) => error);
  if (fork instanceof Error) return `the fork cannot be read: ${fork.message}`;
  const known = new Set(checkSession(source).map(({ code }) => code));
  const added = checkSession(fork).find(({ code }) => !known.has(code) || code === "unreadable-line");
  return added && `the fork has a fault that its source lacks: ${added.code}`;
}

function spell({ path: _, session_id: __, id: ___, ...edit }: Edit): string {
  return Object.values(edit).filter((value) => value !== undefined).join(" ");
}
